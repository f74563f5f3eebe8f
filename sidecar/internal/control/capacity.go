package control

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/rules"
)

// Capacity says where one account stands, or with no name each, taking the readings that are due. It calls no model.
func (r *Run) Capacity(ctx context.Context, name, model string) ([]protocol.Capacity, error) {
	accounts, err := r.named(name)
	team, machine := r.measuring()
	if err := cmp.Or(err, machine.Vet()); err != nil {
		return nil, err
	}
	return machine.Survey(ctx, accounts, capacity.PolicyOf(team.Config, model)), ctx.Err()
}

// Pick ranks the accounts that could take work: the project's pool, or with no team, the machine's.
func (r *Run) Pick(ctx context.Context, model string) ([]protocol.Capacity, error) {
	team, machine := r.measuring()
	pool, err := machine.Pool(team)
	if len(team.Participants) == 0 {
		pool, err = r.Accounts()
	}
	if err := cmp.Or(err, machine.Vet()); err != nil {
		return nil, err
	}
	return machine.Pick(ctx, pool, capacity.Want{Policy: capacity.PolicyOf(team.Config, model)}), ctx.Err()
}

// Leases lists who holds which account, across all runs.
func (r *Run) Leases() ([]protocol.Lease, error) { return r.machine().Leases() }

// Cap lowers accounts' readings for a drill, for every run on the machine.
func (r *Run) Cap(percents map[string]float64) error {
	if err := r.Authorize(); err != nil {
		return err
	}
	caps := map[protocol.Account]float64{}
	for name, percent := range percents {
		account, err := r.machine().Account(name)
		if err != nil {
			return err
		}
		caps[account] = percent
	}
	var err error
	for account, percent := range caps {
		err = errors.Join(err, r.machine().Cap(account, &percent))
	}
	return err
}

// Uncap lifts the cap of one account, or with no name, of all.
func (r *Run) Uncap(name string) error {
	accounts, err := r.named(name)
	if err := cmp.Or(r.Authorize(), err); err != nil {
		return err
	}
	for _, account := range accounts {
		err = errors.Join(err, r.machine().Cap(account, nil))
	}
	return err
}

// named is one account, or with no name, the machine's and the team's.
func (r *Run) named(name string) ([]protocol.Account, error) {
	if name != "" {
		account, err := r.machine().Account(name)
		return []protocol.Account{account}, err
	}
	accounts, err := r.Accounts()
	team, _, _ := r.team()
	pool, _ := r.machine().Pool(team) // doctor reports a faulty team, or an account that is missing
	for _, account := range pool {
		if !slices.Contains(accounts, account) {
			accounts = append(accounts, account)
		}
	}
	return accounts, err
}

// measuring returns the team, if there is one, and a machine that reads through
// its programs. One that the repository names is not run until it is confirmed.
func (r *Run) measuring() (protocol.Team, capacity.Machine) {
	team, isConfirmed, err := r.team()
	if err != nil {
		team = protocol.Team{Config: protocol.DefaultConfig()}
	}
	var programs protocol.Team
	if isConfirmed {
		for _, participant := range team.Participants {
			participant.Command = r.fromRoot(participant.Command)
			programs.Participants = append(programs.Participants, participant)
		}
	}
	machine := r.machine()
	machine.Read = providers.Reader(programs, r.Env)
	return team, machine
}

// seated is the team on the accounts that its handoffs have moved it to.
func (r *Run) seated(team protocol.Team, state *rules.State) protocol.Team {
	if state.Handoffs == 0 {
		return team
	}
	pool, _ := r.machine().Pool(team) // a start reports what is wrong with it
	seated, _ := state.Seated(team, pool, func(name string) string {
		p, _ := team.Participant(name)
		return p.AccountName()
	})
	return seated
}

// addCapacity fills in a view from the cache alone.
func (r *Run) addCapacity(view *protocol.RunView, team, seated protocol.Team, state *rules.State) {
	if len(team.Participants) == 0 {
		return
	}
	// Between turns, the account that matters is that of whoever does the work.
	worker := seated.Participants[max(0, slices.IndexFunc(seated.Participants, func(p protocol.Participant) bool { return p.Writes }))]
	inUse, model := worker.AccountName(), worker.Model
	if seat := state.Seats[worker.Name]; seat.Account != "" && seat.Home == inUse {
		inUse = seat.Account // It has been handed off.
	}
	if turn := state.Turn; turn != nil {
		inUse, model = cmp.Or(turn.Account, string(turn.Provider)), turn.Model
	}
	machine := r.machine()
	pool, _ := machine.Pool(team) // a start reports what is wrong with the rest
	for _, account := range pool {
		if account.Name != inUse {
			view.Pool = append(view.Pool, machine.Cached(account, capacity.PolicyOf(team.Config, "")))
			continue
		}
		view.Capacity = new(machine.Cached(account, capacity.PolicyOf(team.Config, model)))
		view.Pool = append(view.Pool, *view.Capacity)
	}
}
