package engine

import (
	"context"
	"slices"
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
			e.Warn("Cannot take @%s back into use: %v", account.Name, err)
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
	if seat != protocol.Audit {
		if best, found := e.driver.Successor(ranked); found {
			room.Successor, room.Moved = &best, moved[best.Account]
		}
	} else if len(ranked) > 0 { // An audit is brief, so it takes no lease, and waits for none.
		room.Successor, room.Moved = &ranked[0], moved[ranked[0].Account]
	}
	return room
}

// Leases is the accounts that one thread holds.
type Leases struct {
	take func(account string) (release func(), ok bool)
	held map[string]func()
}

// NewLeases holds none yet. take leases one account.
func NewLeases(take func(account string) (release func(), ok bool)) Leases {
	return Leases{take, map[string]func(){}}
}

// Hold reports whether the account is held, after leasing it if need be.
func (l Leases) Hold(account string) bool {
	if l.held[account] == nil {
		if release, ok := l.take(account); ok {
			l.held[account] = release
		}
	}
	return l.held[account] != nil
}

// First holds the first of the accounts that it can.
func (l Leases) First(ranked []protocol.Capacity) (_ protocol.Capacity, found bool) {
	for _, candidate := range ranked {
		if l.Hold(candidate.Account) {
			return candidate, true
		}
	}
	return protocol.Capacity{}, false
}

// Follow keeps these accounts, and the one that a handoff in progress is moving to.
func (l Leases) Follow(h *protocol.AccountHandoff, accounts ...string) {
	if h != nil && h.To.Account != h.From.Account {
		accounts = append(accounts, h.To.Account)
	}
	l.Keep(accounts...)
}

// Keep holds these accounts, and releases all others.
func (l Leases) Keep(accounts ...string) {
	for account, release := range l.held {
		if !slices.Contains(accounts, account) {
			release()
			delete(l.held, account)
		}
	}
	for _, account := range accounts {
		l.Hold(account) // If another took it while the run was down, they share it: a handoff is never undone.
	}
}
