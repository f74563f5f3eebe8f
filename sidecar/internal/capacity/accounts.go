package capacity

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/project/settings"
)

const accountsKey = "accounts"

// Declared lists the accounts in settings.json.
func (m Machine) Declared() ([]protocol.Account, error) {
	machine, err := settings.Read(m.Home)
	for i, account := range machine.Accounts {
		machine.Accounts[i].Dir = m.absolute(account.Dir)
	}
	return machine.Accounts, err
}

// List lists the declared accounts, then the default login of each program that is installed.
func (m Machine) List() ([]protocol.Account, error) {
	accounts, err := m.Declared()
	for _, provider := range config.StandardProviders() {
		name := string(provider)
		if _, missing := proc.LookPath(name, "", m.Env); missing == nil && !slices.ContainsFunc(accounts, named(name)) {
			accounts = append(accounts, protocol.Account{Name: name, Provider: provider})
		}
	}
	return append([]protocol.Account{}, accounts...), err
}

func (m Machine) absolute(dir string) string {
	if dir = project.ExpandHome(dir); dir == "" || filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(m.Home, dir)
}

// Account finds a declared account, or else the default login of the provider with that name.
func (m Machine) Account(name string) (protocol.Account, error) {
	declared, err := m.Declared()
	if err != nil {
		return protocol.Account{}, err
	}
	return find(declared, config.AccountName(name))
}

func find(declared []protocol.Account, name string) (protocol.Account, error) {
	if account, found := Pool(declared).Account(name); found {
		return account, nil
	}
	if config.IsProvider(name) {
		return protocol.Account{Name: name, Provider: protocol.Provider(name)}, nil
	}
	return protocol.Account{Name: name}, fmt.Errorf("this machine has no account %.60q (see `autodev accounts list`, or declare it with `autodev accounts add`)", name)
}

func named(name string) func(protocol.Account) bool {
	return func(account protocol.Account) bool { return account.Name == name }
}

// Add declares an account. One named after its provider describes that default login.
func (m Machine) Add(account protocol.Account) error {
	if err := config.VetAccount(account); err != nil {
		return err
	}
	return settings.Edit(m.Home, accountsKey, func(machine protocol.Settings) (any, error) {
		if slices.ContainsFunc(machine.Accounts, named(account.Name)) {
			return nil, fmt.Errorf("there is already an account %q; to change it, first run `autodev accounts remove %[1]s`", account.Name)
		}
		for _, other := range machine.Accounts {
			if account.Dir != "" && other.Provider == account.Provider && m.absolute(other.Dir) == account.Dir {
				return nil, fmt.Errorf("that folder is already the account %q; to share one login, give it more --slots", other.Name)
			}
		}
		return append(machine.Accounts, account), nil
	})
}

// Remove forgets a declared account. Its profile folder, and so its login, is left alone.
func (m Machine) Remove(name string) error {
	name = config.AccountName(name)
	return settings.Edit(m.Home, accountsKey, func(machine protocol.Settings) (any, error) {
		if !slices.ContainsFunc(machine.Accounts, named(name)) {
			return nil, fmt.Errorf("no account %.60q is declared (see `autodev accounts list`)", name)
		}
		return slices.DeleteFunc(machine.Accounts, named(name)), nil
	})
}

// Pool is the accounts that a run may use: its participants' first, then those in its config.
type Pool []protocol.Account

// Account finds an account of the pool by name.
func (p Pool) Account(name string) (protocol.Account, bool) {
	if i := slices.IndexFunc(p, named(name)); i >= 0 {
		return p[i], true
	}
	return protocol.Account{}, false
}

// Pool resolves the accounts that a team names. Beside an error it holds those that are sound.
func (m Machine) Pool(team protocol.Team) (Pool, error) {
	payers, err := m.Payers(team)
	var pool Pool
	for _, payer := range payers {
		if payer.Problem != "" {
			err = errors.Join(err, errors.New(payer.Problem))
		} else if !payer.Elsewhere {
			pool = append(pool, payer.Account)
		}
	}
	return pool, err
}

// Payers lists every account that a team names, sound or not, with who uses it.
func (m Machine) Payers(team protocol.Team) ([]protocol.Payer, error) {
	declared, err := m.Declared()
	if err != nil {
		return nil, err
	}
	var payers []protocol.Payer
	include := func(name string) *protocol.Payer {
		if i := slices.IndexFunc(payers, func(p protocol.Payer) bool { return p.Name == name }); i >= 0 {
			return &payers[i]
		}
		account, err := find(declared, name)
		payer := protocol.Payer{Account: account}
		if err != nil {
			payer.Problem = err.Error()
		}
		payers = append(payers, payer)
		return &payers[len(payers)-1]
	}
	for _, participant := range team.Participants {
		payer := include(participant.AccountName())
		payer.UsedBy = append(payer.UsedBy, participant.Name)
		if payer.Problem == "" && payer.Provider != participant.Provider {
			payer.Problem = fmt.Sprintf("%s runs on %s, but its account %q is for %s; change one of them in its file",
				participant.Name, participant.Provider, payer.Name, payer.Provider)
		}
	}
	for _, name := range team.Config.Pool {
		if payer := include(name); payer.Problem != "" && len(payer.UsedBy) == 0 && m.Shared() {
			payer.Elsewhere, payer.Problem = true, ""
		}
	}
	return payers, nil
}
