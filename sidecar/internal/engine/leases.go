package engine

import (
	"slices"

	"autodev/shared/protocol"
)

// Leases is the accounts that one thread holds.
type Leases struct {
	take func(account string) (release func(), ok bool)
	held map[string]func()
}

// NewLeases holds none yet. take leases one account.
func NewLeases(take func(account string) (release func(), ok bool)) Leases {
	return Leases{take, map[string]func(){}}
}

// Add takes over a lease that was made elsewhere.
func (l Leases) Add(account string, release func()) { l.held[account] = release }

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
