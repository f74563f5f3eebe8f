package engine_test

import (
	"cmp"
	"context"
	"slices"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/engine/handoff"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

// assigner is a driver that starts the builder on @lane, and follows its handoffs.
type assigner struct {
	*scene
	state  *rules.State
	leases engine.Leases
}

func (*assigner) Prepare(context.Context) error { return nil }

func (d *assigner) Job() (engine.Job, error) {
	team, err := d.ConfirmedTeam()
	account := cmp.Or(d.state.Seats["builder"].Account, "lane")
	builder, _ := rules.OnAccount(team, team.Participants[0], protocol.Account{Name: account, Provider: protocol.Codex})
	team.Participants = []protocol.Participant{builder}
	d.leases.Follow(d.state.Handoff, account)
	undecided := func(string, string) (bool, string, bool) { return false, "", false }
	return engine.Job{Team: team, Speakers: team, Workspace: engine.Workspace{Dir: d.Project.Root}, Policy: undecided, Meter: engine.Meter{Purse: new(engine.Purse)}}, err
}

func (*assigner) Choose(step rules.Step, limit func(rules.Step) rules.Step) rules.Step {
	return limit(step)
}

func (*assigner) Role(_ engine.Turn, plain engine.Role) engine.Role { return plain }
func (*assigner) Describe(p *handoff.Packet)                        { p.Task, p.Epoch = "t1", new(int64(2)) }

func (d *assigner) Successor(ranked []protocol.Capacity) (protocol.Capacity, bool) {
	return d.leases.First(slices.DeleteFunc(ranked, func(c protocol.Capacity) bool { return c.Account == "claude" }))
}

func TestADriverAssignsAccountsAndDescribesPackets(t *testing.T) {
	s := newAloneScene(t, `{"pool": ["lane", "kept", "spare"], "maxLimitWaitHours": 1}`)
	for _, name := range []string{"lane", "kept", "spare"} {
		s.declare(name, protocol.Codex, name != "lane")
	}
	var heard []string
	leases := engine.NewLeases(func(account string) (func(), bool) {
		if account == "kept" {
			return nil, false
		}
		heard = append(heard, "lease "+account)
		return func() { heard = append(heard, "release "+account) }, true
	})
	s.run = func(ctx context.Context, l *ledger.Ledger, options engine.Options) error {
		defer leases.Keep()
		return engine.Drive(ctx, l, options, &assigner{s, l.State, leases})
	}
	s.play(protocol.Paused, builder(on("lane", fails(agent.UsageLimit, 2*time.Hour))), builder(on("spare", fails(agent.UsageLimit, 2*time.Hour))))
	if want := []string{"lease lane", "lease spare", "release lane", "release spare"}; !slices.Equal(heard, want) {
		t.Errorf("heard %v, want %v", heard, want)
	}
	s.has(s.read(s.onlyHandoff().Packet), `"task": "t1"`, `"epoch": 2`)
}
