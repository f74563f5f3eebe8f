package control

import (
	"cmp"
	"context"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/rules"
)

// addTeam fills in a view's participants, and their accounts from the cache alone.
func (r *Run) addTeam(view *protocol.RunView, team protocol.Team, state *rules.State) {
	if len(team.Participants) == 0 {
		return
	}
	machine, seated := r.MachineFor(team, true), team
	pool, _ := machine.Pool(team) // a start reports what is wrong with the rest
	if state.Handoffs > 0 {
		seated, _ = state.Seated(team, pool)
	}
	for _, p := range seated.Participants {
		view.Participants = append(view.Participants, protocol.Member{Name: p.Name, Provider: p.Provider, Model: p.Model, Lead: p.Lead})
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
	for _, account := range pool {
		if account.Name != inUse {
			view.Pool = append(view.Pool, machine.Cached(account, capacity.PolicyOf(team.Config, "")))
			continue
		}
		view.Capacity = new(machine.Cached(account, capacity.PolicyOf(team.Config, model)))
		view.Pool = append(view.Pool, *view.Capacity)
	}
}

// Retry has an account tried again now, by every run on the machine; with no name, each that this one may use.
// A run that is asleep hears of it by itself, and one that has paused for its accounts is started.
func (r *Run) Retry(ctx context.Context, account string) (protocol.StartResult, error) {
	if err := r.Machine().TryAgain(account); err != nil {
		return protocol.StartResult{}, err
	}
	run, err := r.Status()
	isOwn := account == "" || slices.ContainsFunc(run.Pool, func(c protocol.Capacity) bool { return c.Account == config.AccountName(account) })
	if err != nil || run.Alive && run.Status.Active() || !isOwn || !view.LacksAccount(run) {
		return protocol.StartResult{PID: run.PID}, err
	}
	return r.Start(ctx)
}
