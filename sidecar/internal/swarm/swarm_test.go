package swarm_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/swarm"
)

func TestMain(m *testing.M) { sandbox.InProcess(m) }

// spender is a scripted provider. Its lead plans two tasks, and its lanes spend without end.
type spender struct{ spending atomic.Int32 }

func (*spender) Probe(context.Context, []string, []string) agent.Health { return agent.Health{} }

func (s *spender) Run(ctx context.Context, turn agent.Turn) (agent.Result, error) {
	env := map[string]string{}
	for _, entry := range turn.Env {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	call := func(tool, args string) error {
		_, err := tools.Call(ctx, env[protocol.EnvSocket], env[protocol.EnvToken], tool, []byte(args))
		return err
	}
	if env[protocol.EnvRole] == string(protocol.RoleLead) {
		planned := call("plan", `{"tasks":[{"id":"a","brief":"A."},{"id":"b","brief":"B."}]}`)
		return agent.Result{Usage: protocol.Usage{CostUSD: 2}}, errors.Join(planned, call("post", `{"kind":"wait","text":"Waiting."}`))
	}
	var usage protocol.Usage
	for ctx.Err() == nil {
		usage.CostUSD++
		s.spending.Add(1)
		turn.Emit(protocol.Event{Type: protocol.EventUsage, Usage: usage})
	}
	return agent.Result{Usage: usage}, ctx.Err()
}

func TestOneCostLimitCoversTheLeadAndEveryLane(t *testing.T) {
	box := sandbox.New(t)
	p, err := project.Find(agenttest.NewRepo(t, box), t.TempDir())
	if err == nil {
		err = p.Confirm(project.Files{
			"goal.md":                 "Spend.",
			"config.json":             `{"shareLeadAccount": true, "maxCostUsd": 20}`,
			"participants/planner.md": "---\nprovider: claude\nlead: true\n---\nYou lead.",
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	l, err := ledger.Open(p)
	if err != nil {
		t.Fatal(err)
	}
	provider := &spender{}
	err = swarm.Run(t.Context(), l, engine.Options{
		Project: p, Bin: "autodev", Env: box.Env, Started: func() {},
		Providers: func(protocol.Provider) agent.Provider { return provider },
	})
	if err := errors.Join(err, l.Close()); err != nil {
		t.Fatal(err)
	}
	if l.State.Status != protocol.Paused || l.State.Cause != protocol.CauseCost {
		t.Errorf("the run is %s (%s), want it paused for its cost", l.State.Status, l.State.Reason)
	}
	// The lead's $2 count only once its turn has ended, and each lane hears of the limit at its next dollar.
	if spent := provider.spending.Load(); spent < 18 || spent > 22 {
		t.Errorf("the lanes spent $%d, want what the lead left of $20", spent)
	}
}
