package engine

import (
	"context"
	"errors"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/engine/handoff"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

// solo drives a run that stands on its own: the whole team takes turns in the run's checkout.
type solo struct {
	*engine
	leases Leases
	// accountsChanged ends a wait for a reset, as the user may have had an account tried again.
	accountsChanged <-chan struct{}
	purse           Purse
}

// Run drives a run that has no lead, until it stops.
func Run(ctx context.Context, l *ledger.Ledger, options Options) error {
	s := &solo{engine: newEngine(l, options)}
	s.leases = NewLeases(s.lease)
	defer s.leases.Keep()
	return s.drive(ctx, s)
}

func (s *solo) Prepare(ctx context.Context) (err error) {
	if isFirstStep := s.accountsChanged == nil; isFirstStep {
		s.Started()
		s.accountsChanged, err = journal.Watch(ctx, s.machine.Dir())
	}
	return err
}

// Job has the team as the user last confirmed it, never .autodev/ itself, where agents can write.
func (s *solo) Job() (Job, error) {
	team, err := s.Run.ConfirmedTeam()
	if err != nil {
		return Job{}, err
	}
	if err := s.loadTeam(team); err != nil {
		return Job{}, err
	}
	speakers, err := s.state.Seated(team, s.pool)
	if err != nil {
		return Job{}, err
	}
	var moved []string
	for _, p := range speakers.Participants {
		if p.AccountName() != s.homeAccount(p.Name) {
			moved = append(moved, p.AccountName())
		}
	}
	s.leases.Follow(s.state.Handoff, moved...)
	dir, err := s.Run.Checkout()
	return Job{
		Team: team, Speakers: speakers, Workspace: Workspace{Dir: dir, Head: FollowBranch}, Meter: Meter{Purse: &s.purse}, Wake: s.accountsChanged,
		Examiner: rules.Examiner(team),
		Policy:   func(action, text string) (bool, string, bool) { return gate.Judge(team.Config, action, text) },
	}, err
}

func (s *solo) Choose(proposed rules.Step, limit func(rules.Step) rules.Step) rules.Step {
	s.purse.SetDeadline(s.state.Deadline)
	return limit(proposed)
}

func (*solo) Role(_ Turn, plain Role) Role { return plain }

func (s *solo) Successor(ranked []protocol.Capacity) (protocol.Capacity, bool) {
	return s.leases.First(ranked)
}

func (*solo) Describe(*handoff.Packet) {}

func (s *solo) lease(name string) (release func(), ok bool) {
	account, pooled := s.pool.Account(name)
	if !pooled {
		return nil, false
	}
	held, err := s.machine.Lease(account, s.Run.Title())
	if err != nil && !errors.Is(err, capacity.ErrHeld) {
		s.Warn("Cannot lease @%s: %v", name, err)
	}
	return held.Release, err == nil
}
