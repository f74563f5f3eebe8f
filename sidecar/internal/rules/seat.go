package rules

import (
	"fmt"
	"slices"

	"autodev/shared/protocol"
)

// keptPackets is how many handoffs in a row a successor is told of.
const keptPackets = 3

// Seat is the account and the session that a participant, or the audit, now runs on.
type Seat struct {
	// Account is empty until a handoff. It is dropped if the participant's file stops naming Home, the account that it began on.
	Account string `json:"account,omitzero"`
	Home    string `json:"home,omitzero"`
	// Session counts the sessions that were given up, and may not be resumed.
	Session int `json:"session,omitzero"`
	// Used is set once the session has had a turn, and so may have something to hand on.
	Used bool `json:"used,omitzero"`
	// Context is how full the session is, in percent.
	Context float64 `json:"context,omitzero"`
	// RefusedOn names the accounts that refused this work, and have served no turn since.
	RefusedOn []string `json:"refusedOn,omitzero"`

	// Packets are the posts of the handoffs since it last posted.
	Packets []int64 `json:"packets,omitzero"`
	// Overflowed is set if a session has overflowed since then, and Overflows counts the fresh ones.
	Overflowed bool `json:"overflowed,omitzero"`
	Overflows  int  `json:"overflows,omitzero"`
}

func (seat *Seat) startAfresh() {
	seat.Session++
	seat.Used, seat.Context = false, 0
}

func (seat *Seat) refuse(account string) {
	if !slices.Contains(seat.RefusedOn, account) {
		seat.RefusedOn = append(seat.RefusedOn, account)
	}
}

// Seated is the team as its handoffs have left it. A participant is
// back on the account that it started on if its new one has left the pool.
func (s *State) Seated(team protocol.Team, pool []protocol.Account) (protocol.Team, error) {
	seated := team
	seated.Participants = nil
	for _, p := range team.Participants {
		on := func(account string) (protocol.Participant, bool) {
			if at := slices.IndexFunc(pool, func(a protocol.Account) bool { return a.Name == account }); at >= 0 {
				return OnAccount(team, p, pool[at])
			}
			return p, false
		}
		moved, ok := on(s.Seats[p.Name].Account)
		if !ok || s.Seats[p.Name].Home != p.AccountName() {
			if moved, ok = on(p.AccountName()); !ok {
				return team, fmt.Errorf("%s cannot start on @%s; add that account to pool in .autodev/config.json", p.Name, p.AccountName())
			}
		}
		seated.Participants = append(seated.Participants, moved)
	}
	return seated, nil
}

// OnAccount is p, as its file has it, run on an account. A model and a program
// mean nothing to another provider, so there p borrows a teammate's, or takes the defaults.
func OnAccount(team protocol.Team, p protocol.Participant, account protocol.Account) (_ protocol.Participant, possible bool) {
	p.Account = account.Name
	if p.Provider == account.Provider {
		return p, true
	}
	var lender protocol.Participant
	for _, mate := range team.Participants {
		if mate.Provider == account.Provider && (lender.Name == "" || mate.AccountName() == account.Name) {
			lender = mate
		}
	}
	p.Provider, p.Model, p.Effort, p.Command = account.Provider, lender.Model, lender.Effort, lender.Command
	if account.Provider.NeedsCommand() {
		// A teammate's script may do only its own job, unless the user has pooled it.
		return p, len(p.Command) > 0 && slices.Contains(team.Config.Pool, account.Name)
	}
	return p, true
}
