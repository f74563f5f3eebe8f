package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/engine/handoff"
	"autodev/sidecar/internal/rules"
)

// Accounts is how a run comes by its accounts. Every field may be left zero.
// The functions are called one at a time, and must not wait for the run.
type Accounts struct {
	// Home is AutoDev's folder on this machine, if it is not the one above the run's.
	Home string
	// Reader asks an account's program for a reading.
	Reader func(team protocol.Team, env []string) capacity.Reader
	// Start names the account of the pool that a participant starts on, in place
	// of the one in its file. That account is then leased, as a successor's is.
	Start func(protocol.Participant) string
	// Pick narrows or reorders the accounts that could succeed a participant's, best first.
	Pick func(participant string, ranked []protocol.Capacity) []protocol.Capacity
	// Lease replaces the machine's lease. After an error, the next account is tried.
	Lease func(protocol.Account) (release func(), err error)
	// Packing is called before the facts of a new packet are read. It may wait for the checkout to be still.
	Packing func()
	// Amend changes the facts or the reason of a packet: as it is written, and
	// again to find the facts that it is verified against.
	Amend func(*handoff.Packet)
	// HandedOff is given the post that completes each handoff.
	HandedOff func(protocol.Post)
	// Exhausted is given the status that the run sleeps or pauses in when nobody has capacity.
	Exhausted func(protocol.StatusChange)
}

// accounts is what the engine knows of them between two steps.
type accounts struct {
	machine capacity.Machine
	pool    capacity.Pool
	// seated is the team on the accounts that it has now.
	seated protocol.Team
	// leases holds the way to release each account that the run has leased.
	leases map[string]func()
}

// loadAccounts follows loadTeam.
func (e *engine) loadAccounts() (err error) {
	a := &e.accounts
	a.machine = capacity.Machine{Home: cmp.Or(e.Accounts.Home, e.Run.Project.Home()), Env: e.Env}
	if e.Accounts.Reader != nil {
		a.machine.Read = e.Accounts.Reader(e.team, e.Env)
	}
	if a.pool, err = a.machine.Pool(e.team); err != nil {
		return err
	}
	if e.Outside.Speaker != nil {
		a.seated = e.team
	} else if a.seated, err = e.state.Seated(e.team, a.pool, e.homeAccount); err != nil {
		return err
	}
	e.keepLeases()
	return nil
}

// homeAccount is the one that a participant has before any handoff.
func (e *engine) homeAccount(name string) string {
	p, _ := e.team.Participant(name)
	if e.Accounts.Start != nil {
		return cmp.Or(e.Accounts.Start(p), p.AccountName())
	}
	return p.AccountName()
}

// reinstateAccounts gives those that needed a login another try, unless this run still has them set aside.
func (e *engine) reinstateAccounts() {
	for _, account := range e.accounts.pool {
		if e.state.LosingStreaks[account.Name].Kind == protocol.LostToLogin {
			continue
		}
		if err := e.accounts.machine.Reinstate(account); err != nil {
			e.warn("Cannot take @%s back into use: %v", account.Name, err)
		}
	}
}

// keepLeases holds the accounts that work has moved to, or is moving to, and no others.
func (e *engine) keepLeases() {
	var wanted []string
	for _, p := range e.speakers().Participants {
		if e.Accounts.Start != nil || p.AccountName() != e.homeAccount(p.Name) {
			wanted = append(wanted, p.AccountName())
		}
	}
	if h := e.state.Handoff; h != nil && h.To.Account != h.From.Account {
		wanted = append(wanted, h.To.Account)
	}
	e.releaseLeases(wanted...)
	for _, name := range wanted {
		e.lease(name) // If another took it while the run was down, they share it: a handoff is never undone.
	}
}

func (e *engine) releaseLeases(except ...string) {
	for name, release := range e.accounts.leases {
		if !slices.Contains(except, name) {
			release()
			delete(e.accounts.leases, name)
		}
	}
}

// lease reports whether the run holds the account.
func (e *engine) lease(name string) bool {
	account, pooled := e.accounts.pool.Account(name)
	if _, held := e.accounts.leases[name]; held || !pooled {
		return held
	}
	lease := e.Accounts.Lease
	if lease == nil {
		lease = func(account protocol.Account) (func(), error) {
			held, err := e.accounts.machine.Lease(account, e.Run.Project.Root)
			return held.Release, err
		}
	}
	release, err := lease(account)
	if err == nil {
		e.accounts.leases[name] = release
	} else if !errors.Is(err, capacity.ErrHeld) {
		e.warn("Cannot lease @%s: %v", name, err)
	}
	return err == nil
}

func (e *engine) accountOf(p protocol.Participant) protocol.Account {
	account, _ := e.accounts.pool.Account(p.AccountName())
	return account
}

// check reads p's account, if a reading is due. It needs no lock.
func (e *engine) check(ctx context.Context, p protocol.Participant) protocol.Capacity {
	return e.accounts.machine.Check(ctx, e.accountOf(p), capacity.PolicyOf(e.team.Config, p.Model))
}

// look is a rules.Look. The successor that it finds stays leased until the next step.
func (e *engine) look(ctx context.Context, seat string, p protocol.Participant) rules.Room {
	room := rules.Room{Own: e.state.WithLostTurns(e.check(ctx, p), time.Now())}
	if !rules.Short(room.Own) {
		return room
	}
	filed, _ := e.team.Participant(p.Name)
	moved := map[string]protocol.Participant{}
	var pool []protocol.Capacity
	for _, account := range e.accounts.pool {
		if there, possible := rules.OnAccount(e.team, filed, account); possible {
			moved[account.Name] = there
			pool = append(pool, e.state.WithLostTurns(e.check(ctx, there), time.Now()))
		}
	}
	room.Others = e.state.Lawful(seat, room.Own, pool)
	ranked := capacity.Rank(room.Others, capacity.Want{Unlike: p.Provider, AcceptCritical: room.Own.Bar != ""})
	if e.Accounts.Pick != nil {
		ranked = e.Accounts.Pick(seat, ranked)
	}
	for _, candidate := range ranked {
		// An audit is brief, and must not wait for an account that a long task holds.
		if seat == protocol.Audit || e.lease(candidate.Account) {
			room.Successor, room.Moved = &candidate, moved[candidate.Account]
			break
		}
	}
	return room
}

// withCapacity is the step that the accounts allow in place of step.
func (e *engine) withCapacity(ctx context.Context, step rules.Step) rules.Step {
	look := func(seat string, p protocol.Participant) rules.Room { return e.look(ctx, seat, p) }
	return e.state.WithCapacity(step, e.speakers(), e.policy, look, time.Now())
}

// tellIfExhausted follows a change of status.
func (e *engine) tellIfExhausted(change protocol.StatusChange) {
	exhausted := change.Status == protocol.RateLimited || change.Cause == protocol.CauseCapacity
	if exhausted && e.Accounts.Exhausted != nil {
		e.Accounts.Exhausted(change)
	}
}
