//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/internal/agent/price"
)

func TestARealAgentPausesAtItsCostLimitThoughItsDaemonIsKilledInMidTurn(t *testing.T) {
	t.Parallel()
	for provider, name := range map[protocol.Provider]string{protocol.Codex: "gpt-5.5", protocol.Gemini: "gemini-2.5-pro"} {
		t.Run(string(provider), func(t *testing.T) {
			box := newBox(t)
			box.Confine()
			p := newSumProject(t, box, provider, provider)
			each, guess := price.Of(price.Tokens{Model: name, Input: 20_000, Cached: 60_000, Output: 5000}, nil)
			if guess.As != "" {
				t.Fatalf("the table no longer has %s", name)
			}
			p.configure(fmt.Sprintf(`{"maxCostUsd": %g}`, 3.5*each))
			p.write(".autodev/participants/builder.md", fmt.Sprintf("---\nprovider: %s\nmodel: %s\n---\nYou build.\n", provider, name))
			p.write(".autodev/goal.md", sumGoal)

			// The third request never ends, and nor does any that would be past the limit.
			var requests atomic.Int32
			model := mockmodel.Start(t, func(mockmodel.Request) mockmodel.Reply {
				n := requests.Add(1)
				return mockmodel.Reply{
					Hang: n == 3 || n > 5, Calls: []mockmodel.Call{mockmodel.Shell(fmt.Sprint("echo ", n))},
					Usage: mockmodel.Usage{Input: 20_000, Cached: 60_000, Output: 5000, Thinking: 4000},
				}
			})
			if provider == protocol.Codex {
				box.AddCodex(model.URL)
			} else {
				box.AddGemini(model.URL)
			}
			p.autodev(0, "confirm", "--yes")
			p.autodev(0, "start")

			await := func(reached func(protocol.RunView) bool) protocol.RunView {
				for deadline := time.Now().Add(2 * patience); ; time.Sleep(500 * time.Millisecond) {
					if view := p.status(); reached(view) {
						return view
					} else if !view.Status.Active() || time.Now().After(deadline) {
						t.Fatalf("the run is %s after %d requests: %s\n%s", view.Status, requests.Load(), view.Reason, p.autodev(0, "feed", "--last", "40"))
					}
				}
			}
			midTurn := await(func(view protocol.RunView) bool { return requests.Load() == 3 && journaled(view.Dir) > 1.5*each })
			if err := syscall.Kill(midTurn.PID, syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
			view := await(func(view protocol.RunView) bool { return view.Cause == protocol.CauseCost })
			if paid := view.Spend.CostUSD / each; math.Abs(paid-4) > 1e-6 || requests.Load() > 6 {
				t.Errorf("it paid for %g of %d requests, want 4", paid, requests.Load())
			}
			p.wantHistory(fmt.Sprintf("%s:lost %[1]s:stopped", provider))
		})
	}
}

// journaled is what the latest turn is stored as having spent so far.
func journaled(dir string) (usd float64) {
	data, _ := os.ReadFile(filepath.Join(dir, "journal.jsonl"))
	for line := range bytes.Lines(data) {
		var entry protocol.Entry
		if json.Unmarshal(line, &entry) == nil && entry.Spending != nil {
			usd = entry.Spending.CostUSD
		}
	}
	return usd
}
