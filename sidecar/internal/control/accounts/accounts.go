// Package accounts is what a user can see of this machine's agent programs and
// accounts, and do to them: declare, probe, measure, cap, and offer to other machines.
package accounts

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/config"
)

// Machine is this machine's accounts, as one project's team would use them.
type Machine struct {
	capacity.Machine
	// Root is the project's folder, where turns start.
	Root string
	// Team has no participants if the project has none.
	Team protocol.Team
	// Confirmed allows the programs that Team names to be run.
	Confirmed bool
	// Provider returns the adapter that probes a kind of agent program.
	Provider func(protocol.Provider) agent.Provider
	// Authorize refuses a caller that may change nothing.
	Authorize func() error
}

// Declare declares an account, and says whether it is logged in. Its
// profile folder is made if need be, as some programs log in to no other.
func (m Machine) Declare(ctx context.Context, account protocol.Account) (protocol.AddedAccount, error) {
	account.Name = config.AccountName(account.Name)
	account.Provider = protocol.Provider(strings.ToLower(string(account.Provider)))
	if err := cmp.Or(m.Authorize(), config.VetAccount(account)); err != nil {
		return protocol.AddedAccount{}, err
	}
	if account.Dir != "" {
		dir, err := filepath.Abs(project.ExpandHome(account.Dir))
		if err = cmp.Or(err, os.MkdirAll(dir, 0o700)); err != nil {
			return protocol.AddedAccount{}, fmt.Errorf("the profile folder cannot be used: %w", err)
		}
		account.Dir = dir
	}
	if err := m.Add(account); err != nil {
		return protocol.AddedAccount{}, err
	}
	added := protocol.AddedAccount{Account: account}
	for _, health := range m.probe(ctx, withAccounts(nil, account)) {
		added.Problem, added.Fix = health.Problem, health.Fix
	}
	return added, nil
}

// Forget forgets a declared account, and leaves its login alone.
func (m Machine) Forget(name string) error {
	if err := m.Authorize(); err != nil {
		return err
	}
	return m.Remove(name)
}
