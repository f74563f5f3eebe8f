package accounts

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/capacity"
)

// Measure says where one account stands, or with no name each, taking the readings that are due. It calls no model.
func (m Machine) Measure(ctx context.Context, name, model string) ([]protocol.Capacity, error) {
	accounts, err := m.named(name)
	if err := cmp.Or(err, m.Vet()); err != nil {
		return nil, err
	}
	return m.survey(ctx, accounts, model), ctx.Err()
}

// Rank ranks the accounts that could take work: the project's pool, or with no team, the machine's.
func (m Machine) Rank(ctx context.Context, model string) ([]protocol.Capacity, error) {
	pool, err := m.Pool(m.Team)
	if len(m.Team.Participants) == 0 {
		pool, err = m.List()
	}
	if err := cmp.Or(err, m.Vet()); err != nil {
		return nil, err
	}
	return capacity.Rank(m.survey(ctx, pool, model), capacity.Want{}), ctx.Err()
}

// SetCaps lowers accounts' readings for a drill, for every run on the machine.
func (m Machine) SetCaps(percents map[string]float64) error {
	if err := m.Authorize(); err != nil {
		return err
	}
	caps := map[protocol.Account]float64{}
	for name, percent := range percents {
		account, err := m.Account(name)
		if err != nil {
			return err
		}
		caps[account] = percent
	}
	var err error
	for account, percent := range caps {
		err = errors.Join(err, m.Cap(account, &percent))
	}
	return err
}

// LiftCaps lifts the cap of one account, or with no name, of all.
func (m Machine) LiftCaps(name string) error {
	accounts, err := m.named(name)
	if err := cmp.Or(m.Authorize(), err); err != nil {
		return err
	}
	for _, account := range accounts {
		err = errors.Join(err, m.Cap(account, nil))
	}
	return err
}

// TryAgain lifts the bars of one account, or with no name, of the team's, or with no team, of the machine's.
func (m Machine) TryAgain(name string) error {
	accounts, err := m.named(name)
	if name == "" && len(m.Team.Participants) > 0 {
		accounts, err = m.Pool(m.Team)
	}
	if err := cmp.Or(m.Authorize(), err); err != nil {
		return err
	}
	for _, account := range accounts {
		err = errors.Join(err, m.Retry(account))
	}
	return err
}

// named is one account, or with no name, the machine's and the team's.
func (m Machine) named(name string) ([]protocol.Account, error) {
	if name != "" {
		account, err := m.Account(name)
		return []protocol.Account{account}, err
	}
	accounts, err := m.List()
	pool, _ := m.Pool(m.Team) // doctor reports a faulty team, or an account that is missing
	for _, account := range pool {
		if !slices.Contains(accounts, account) {
			accounts = append(accounts, account)
		}
	}
	return accounts, err
}

// survey reads through the team's programs. One that the repository names is not run until it is confirmed.
func (m Machine) survey(ctx context.Context, accounts []protocol.Account, model string) []protocol.Capacity {
	var programs protocol.Team
	if m.Confirmed {
		for _, participant := range m.Team.Participants {
			participant.Command = m.fromRoot(participant.Command)
			programs.Participants = append(programs.Participants, participant)
		}
	}
	m.Read = providers.Reader(programs, m.Env)
	return m.Survey(ctx, accounts, capacity.PolicyOf(m.Team.Config, model))
}
