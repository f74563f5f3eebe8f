//go:build unix

package e2e

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/mockmodel"
)

var packetSchema = flag.String("packet-schema", "", "the path of dwp-handoff-v1.schema.json, to validate packets against")

// eachWay runs a test with each real CLI, and the other as its alternative.
func eachWay(t *testing.T, test func(t *testing.T, own, other protocol.Provider)) {
	for own, other := range map[protocol.Provider]protocol.Provider{protocol.Claude: protocol.Codex, protocol.Codex: protocol.Claude} {
		t.Run(string(own), func(t *testing.T) {
			t.Parallel()
			test(t, own, other)
		})
	}
}

// newSoloProject has one builder, on the account "own", which is yet to be declared.
func newSoloProject(t *testing.T, provider protocol.Provider, pool string) sumProject {
	p := newSumProject(t, newBox(t), provider, provider)
	p.configure(`{"waitBaseSec": 0.05, "maxAcceptChecks": 1, "pool": [` + pool + `]}`)
	p.write(".autodev/participants/builder.md", fmt.Sprintf("---\nprovider: %s\naccount: own\n---\nYou build.\n", provider))
	p.write("limits.txt", `You've hit your usage limit. {"type":"error","error":{"type":"usage_limit_reached"}} 429 rate_limit_error`+"\n")
	p.sh("git rm -q .autodev/participants/reviewer.md && git add -A && git commit -qm Alone")
	return p
}

// logIn declares an account with a dummy subscription at the scripted model.
func (p sumProject) logIn(name string, provider protocol.Provider, modelURL string) {
	var dir string
	if provider == protocol.Claude {
		p.box.AddClaude(modelURL)
		dir = p.box.ClaudeLogin(name)
	} else {
		p.box.AddCodex(modelURL)
		dir = p.box.CodexLogin(name, modelURL)
	}
	p.autodev(0, "accounts", "add", name, "--provider", string(provider), "--dir", dir)
}

// history tells the journal as "account:outcome" for each turn.
func (p sumProject) history(dir string) string {
	data, _ := os.ReadFile(filepath.Join(dir, "journal.jsonl"))
	var story []string
	var account string
	for line := range strings.Lines(string(data)) {
		var entry protocol.Entry
		switch _ = json.Unmarshal([]byte(line), &entry); {
		case entry.Launch != nil:
			account = entry.Launch.Account
		case entry.TurnEnd != nil && entry.TurnEnd.LostTurn != nil:
			story = append(story, account+":"+string(entry.TurnEnd.LostTurn.Kind))
		case entry.TurnEnd != nil:
			story = append(story, account+":"+string(entry.TurnEnd.Outcome))
		}
	}
	return strings.Join(story, " ")
}

func (p sumProject) wantHistory(want string) {
	p.Helper()
	if got := p.history(p.status().Dir); got != want {
		p.Errorf("the run went\n%s, want\n%s\n%s", got, want, p.autodev(0, "feed", "--last", "40"))
	}
}

// finish claims that the goal is met, or accepts that.
func finish(r mockmodel.Request) mockmodel.Reply {
	switch {
	case len(r.Results()) > 0:
		return mockmodel.Reply{Hang: true}
	case speaker(r) == protocol.Audit:
		return mockmodel.Calling(mockmodel.Tool("verdict", map[string]any{"accept": true, "text": "It is there."}))
	}
	return mockmodel.Calling(post("done", "Finished.", ""))
}

// onlyHandoff also checks its packet.
func (p sumProject) onlyHandoff() protocol.AccountHandoff {
	p.Helper()
	posts := slices.DeleteFunc(p.thread(), func(post protocol.Post) bool { return post.AccountHandoff == nil })
	if len(posts) != 1 || !posts[0].AccountHandoff.Accepted {
		p.Fatalf("want one accepted handoff:\n%s", p.autodev(0, "thread"))
	}
	handoff := *posts[0].AccountHandoff
	if info, err := os.Stat(handoff.Packet); err != nil || info.Mode().Perm() != 0o600 {
		p.Errorf("the packet is %v: %v", info, err)
	}
	if *packetSchema != "" {
		if err := validate(*packetSchema, handoff.Packet); err != nil {
			p.Error(err)
		}
	}
	return handoff
}

func validate(schemaPath, path string) error {
	load := func(path string, into any) error {
		data, err := os.ReadFile(path)
		return errors.Join(err, json.Unmarshal(data, into))
	}
	var schema jsonschema.Schema
	var document any
	if err := errors.Join(load(schemaPath, &schema), load(path, &document)); err != nil {
		return err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(document)
}

func TestRealAgentHandsOffBeforeItsLimitAndAnotherProviderFinishes(t *testing.T) {
	eachWay(t, func(t *testing.T, own, other protocol.Provider) {
		p := newSoloProject(t, own, `"spare"`)
		steps := []mockmodel.Reply{
			mockmodel.Calling(mockmodel.Shell("cat limits.txt")).Using(40),
			mockmodel.Calling(mockmodel.Write(filepath.Join(p.dir, "draft.txt"), "half a thought\n")).Using(80),
		}
		var inherited string
		model := mockmodel.Start(t, func(r mockmodel.Request) (reply mockmodel.Reply) {
			switch {
			case r.Account == "spare" && speaker(r) == "builder" && len(r.Results()) == 0:
				inherited = r.Prompt()
				return mockmodel.Calling(mockmodel.Shell("git status --short && cat draft.txt"))
			case r.Account == "spare" && speaker(r) == "builder" && len(r.Results()) == 1:
				return mockmodel.Calling(post("done", r.Results()[0].Text, ""))
			case r.Account == "spare", strings.Contains(string(r.Raw), "Your packet is stored"):
				return finish(r)
			case len(steps) > 0:
				reply, steps = steps[0], steps[1:]
				return reply
			case strings.Contains(string(r.Raw), "hand off now"):
				return mockmodel.Calling(mockmodel.Tool("write_packet", map[string]any{"step": "drafting", "next": []string{"finish draft.txt"}})).Using(94)
			}
			return mockmodel.Calling(mockmodel.Shell("sleep 0.2")).Using(93) // until the warning arrives
		})
		p.logIn("own", own, model.URL)
		p.logIn("spare", other, model.URL)

		shown := p.autodev(0, "run", "--yes", sumGoal)

		p.wantHistory("own:handed_off spare:posted spare:posted")
		h := p.onlyHandoff()
		if view := p.status(); view.Participants[0].Provider != other || view.Capacity.Account != "spare" {
			t.Errorf("the status shows %+v on %+v", view.Participants, view.Capacity)
		}
		if h.IntentMissing || h.Reason != protocol.ReasonCapacityCritical || h.From.Provider != own || h.To.Provider != other {
			t.Errorf("got %+v", h)
		}
		for text, parts := range map[string][]string{
			inherited:              {"> - finish draft.txt"},
			p.thread()[1].Text:     {"?? draft.txt", "half a thought"},
			shown:                  {"builder hands off", fmt.Sprintf("@own (%s, critical 7%%) → @spare", own), "packet accepted"},
			p.autodev(0, "report"): {"Handoffs", "001-builder.json"},
		} {
			for _, part := range parts {
				if !strings.Contains(text, part) {
					t.Errorf("%q is missing from:\n%s", part, text)
				}
			}
		}
	})
}

func TestRealAgentSleepsThroughAHardLimitAndADaemonsDeath(t *testing.T) {
	t.Parallel()
	eachWay(t, func(t *testing.T, own, _ protocol.Provider) {
		p := newSoloProject(t, own, "")
		var reset time.Time
		model := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
			if reset.IsZero() {
				reset = time.Now().Add(20 * time.Second).Truncate(time.Second) // The test must find the run asleep before then.
				return mockmodel.UsageLimit(r, reset)
			}
			if early := time.Until(reset); early > 0 {
				t.Errorf("a request came %s before the reset", early)
			}
			return finish(r)
		})
		p.logIn("own", own, model.URL)
		p.write(".autodev/goal.md", sumGoal)
		p.autodev(0, "confirm", "--yes")
		p.autodev(0, "start")

		await := func(status protocol.Status) protocol.RunView {
			for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
				if view := p.status(); view.Status == status {
					return view
				} else if !view.Status.Active() || time.Now().After(deadline) {
					t.Fatalf("the run is %s, not %s: %s", view.Status, status, view.Reason)
				}
			}
		}
		if err := syscall.Kill(await(protocol.RateLimited).PID, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		view := await(protocol.Completed) // only the supervisor may start it again
		if history := p.history(view.Dir); strings.Count(history, "usage_limit") != 1 || !strings.HasSuffix(history, "own:posted own:posted") {
			t.Errorf("the run went %s", history)
		}
	})
}

func TestRealAgentGetsOverEachWayToLoseATurn(t *testing.T) {
	eachWay(t, func(t *testing.T, own, _ protocol.Provider) {
		p := newSoloProject(t, own, "")
		resetWithoutEffect := func(r mockmodel.Request) mockmodel.Reply {
			return mockmodel.UsageLimit(r, time.Now().Add(-time.Minute))
		}
		turns := []func(mockmodel.Request) mockmodel.Reply{
			mockmodel.Overloaded, mockmodel.ContextOverflow, resetWithoutEffect, resetWithoutEffect, mockmodel.LoginExpired,
			finish, resetWithoutEffect, finish,
		}
		dir := p.status().Dir
		model := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
			// A CLI may ask several times in one turn.
			ended := strings.Count(p.history(dir), ":")
			return turns[min(ended, len(turns)-1)](r)
		})
		p.logIn("own", own, model.URL)

		if stopped := p.autodev(3, "run", "--yes", sumGoal); !strings.Contains(stopped, "profiles/own") || !strings.Contains(stopped, "login") {
			t.Errorf("the user is not told how to log in:\n%s", stopped)
		}
		p.autodev(0, "run", "--yes")
		p.wantHistory("own:outage own:context_overflow own:usage_limit own:usage_limit own:login_needed own:posted own:usage_limit own:posted")
	})
}

// Codex is left out, as it takes a minute each time to give up; its adapter's tests show that it does.
func TestRealAgentLeavesADeadServerForAnotherProvider(t *testing.T) {
	t.Parallel()
	p := newSoloProject(t, protocol.Claude, `"spare"`)
	model, dead := mockmodel.Start(t, finish), httptest.NewServer(nil)
	dead.Close()
	p.logIn("own", protocol.Claude, dead.URL)
	p.logIn("spare", protocol.Codex, model.URL)
	p.configure(`{"waitBaseSec": 0.2, "pool": ["spare"]}`)

	p.autodev(0, "run", "--yes", sumGoal)

	p.wantHistory("own:outage own:outage own:outage own:outage spare:posted spare:posted")
	if h := p.onlyHandoff(); !h.IntentMissing || h.Reason != protocol.ReasonUsageLimit {
		t.Errorf("got %+v", h)
	}
}
