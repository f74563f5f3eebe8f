package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
)

// Accounts lists the declared accounts, then the default login of each program that is installed.
func (r *Run) Accounts() ([]protocol.Account, error) {
	accounts, err := r.machine().Declared()
	for _, program := range standardPrograms() {
		name := string(program.Provider)
		_, declared := capacity.Pool(accounts).Account(name)
		if _, missing := proc.LookPath(name, "", r.Env); missing == nil && !declared {
			accounts = append(accounts, protocol.Account{Name: name, Provider: program.Provider})
		}
	}
	return append([]protocol.Account{}, accounts...), err
}

// AddAccount declares an account, and says whether it is logged in. Its
// profile folder is made if need be, as some programs log in to no other.
func (r *Run) AddAccount(ctx context.Context, account protocol.Account) (protocol.AddedAccount, error) {
	account.Name = project.AccountName(account.Name)
	account.Provider = protocol.Provider(strings.ToLower(string(account.Provider)))
	if err := cmp.Or(r.Authorize(), project.VetAccount(account)); err != nil {
		return protocol.AddedAccount{}, err
	}
	if account.Dir != "" {
		dir, err := filepath.Abs(project.ExpandHome(account.Dir))
		if err = cmp.Or(err, os.MkdirAll(dir, 0o700)); err != nil {
			return protocol.AddedAccount{}, fmt.Errorf("the profile folder cannot be used: %w", err)
		}
		account.Dir = dir
	}
	if err := r.machine().Add(account); err != nil {
		return protocol.AddedAccount{}, err
	}
	added := protocol.AddedAccount{Account: account}
	for _, health := range r.probe(ctx, withAccounts(nil, account)) {
		added.Problem, added.Fix = health.Problem, health.Fix
	}
	return added, nil
}

// RemoveAccount forgets a declared account, and leaves its login alone.
func (r *Run) RemoveAccount(name string) error {
	if err := r.Authorize(); err != nil {
		return err
	}
	return r.machine().Remove(name)
}

// machine holds the accounts. It has no way to ask their programs: see measuring.
func (r *Run) machine() capacity.Machine {
	return capacity.Machine{Home: r.Project.Home(), Env: r.Env}
}

// vetAccounts says why a team's accounts, or the variables about them, would stop a run.
func (r *Run) vetAccounts(team protocol.Team) error {
	_, err := r.machine().Pool(team)
	return errors.Join(err, r.machine().Vet())
}

// withAccounts adds the logins that no participant starts on to a list of programs to probe.
func withAccounts(programs []protocol.AgentHealth, accounts ...protocol.Account) []protocol.AgentHealth {
	for _, account := range accounts {
		program := protocol.AgentHealth{Provider: account.Provider, Account: unlessDefault(account.Name, account.Provider)}
		listed := slices.ContainsFunc(programs, func(p protocol.AgentHealth) bool {
			return p.Provider == program.Provider && p.Account == program.Account
		})
		// The other providers have no program but the one that a participant names.
		if !listed && indexOf(standardPrograms(), protocol.AgentHealth{Provider: account.Provider}) >= 0 {
			programs = append(programs, program)
		}
	}
	return programs
}

func unlessDefault(account string, provider protocol.Provider) string {
	if account == string(provider) {
		return ""
	}
	return account
}
