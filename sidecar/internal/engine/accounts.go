package engine

import (
	"context"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/rules"
)

// homeAccount is the one that a participant has before any handoff.
func (e *engine) homeAccount(name string) string {
	p, _ := e.team.Participant(name)
	return p.AccountName()
}

// reinstateAccounts gives those that needed a login another try, unless this run still has them set aside.
func (e *engine) reinstateAccounts() {
	for _, account := range e.pool {
		if e.state.LosingStreaks[account.Name].Kind == protocol.LostToLogin {
			continue
		}
		if err := e.machine.Reinstate(account); err != nil {
			e.warn("Cannot take @%s back into use: %v", account.Name, err)
		}
	}
}

func (e *engine) accountOf(p protocol.Participant) protocol.Account {
	account, _ := e.pool.Account(p.AccountName())
	return account
}

// readAccount reads p's account, if a reading is due. It needs no lock.
func (e *engine) readAccount(ctx context.Context, p protocol.Participant) protocol.Capacity {
	return e.machine.Check(ctx, e.accountOf(p), capacity.PolicyOf(e.team.Config, p.Model))
}

// findRoom says whether p's account has room, and if not, which could succeed it.
// The successor that it finds stays leased until the next step.
func (e *engine) findRoom(ctx context.Context, seat string, p protocol.Participant) rules.Room {
	room := rules.Room{Own: e.state.WithLostTurns(e.readAccount(ctx, p), time.Now())}
	if !rules.Short(room.Own) {
		return room
	}
	filed, _ := e.team.Participant(p.Name)
	moved := map[string]protocol.Participant{}
	var pool []protocol.Capacity
	for _, account := range e.pool {
		if there, possible := rules.OnAccount(e.team, filed, account); possible {
			moved[account.Name] = there
			pool = append(pool, e.state.WithLostTurns(e.readAccount(ctx, there), time.Now()))
		}
	}
	room.Others = e.state.AccountsToMoveTo(seat, room.Own, pool)
	ranked := capacity.Rank(room.Others, capacity.Want{Unlike: p.Provider, AcceptCritical: room.Own.Bar != ""})
	var best protocol.Capacity
	found := len(ranked) > 0
	if seat != protocol.Audit {
		best, found = e.job.Handoffs.Successor(ranked)
	} else if found {
		best = ranked[0] // An audit is brief, so it takes no lease, and waits for none.
	}
	if found {
		room.Successor, room.Moved = &best, moved[best.Account]
	}
	return room
}

// withCapacity is the step that the accounts allow in place of step.
func (e *engine) withCapacity(ctx context.Context, step rules.Step) rules.Step {
	look := func(seat string, p protocol.Participant) rules.Room { return e.findRoom(ctx, seat, p) }
	return e.state.WithCapacity(step, e.job.Speakers, e.job.Policy, look, time.Now())
}
