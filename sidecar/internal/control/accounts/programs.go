package accounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/project/config"
)

func standardPrograms() (programs []protocol.AgentHealth) {
	for _, provider := range config.StandardProviders() {
		programs = append(programs, protocol.AgentHealth{Provider: provider})
	}
	return programs
}

// programsOf lists a team's distinct programs. Probing a CLI runs it, so one
// that the repository names is left out until the user has confirmed it.
func programsOf(team protocol.Team, isConfirmed bool) []protocol.AgentHealth {
	var programs []protocol.AgentHealth
	for _, p := range team.Participants {
		if !isConfirmed && len(p.Command) > 0 && p.Provider != protocol.Command {
			continue
		}
		program := protocol.AgentHealth{Provider: p.Provider, Command: p.Command, Account: unlessDefault(p.Account, p.Provider)}
		i := indexOf(programs, program)
		if i < 0 {
			i, programs = len(programs), append(programs, program)
		}
		programs[i].UsedBy = append(programs[i].UsedBy, p.Name)
	}
	return programs
}

func indexOf(programs []protocol.AgentHealth, sought protocol.AgentHealth) int {
	return slices.IndexFunc(programs, func(program protocol.AgentHealth) bool {
		return program.Provider == sought.Provider && program.Account == sought.Account && slices.Equal(program.Command, sought.Command)
	})
}

// probe fills in the health of each program.
func (m Machine) probe(ctx context.Context, programs []protocol.AgentHealth) []protocol.AgentHealth {
	var probing sync.WaitGroup
	for i := range programs {
		program := &programs[i]
		probing.Go(func() {
			account, err := m.Account(cmp.Or(program.Account, string(program.Provider)))
			if err != nil && program.Account != "" { // a default login can do without the settings
				program.Problem = err.Error()
				return
			}
			health := providers.On(m.Provider(program.Provider), account).Probe(ctx, m.fromRoot(program.Command), m.Env)
			program.Installed, program.Path = health.Path != "", health.Path
			program.Version, program.LoggedIn = health.Version, health.LoggedIn
			program.Warning = providers.Untested(program.Provider, health.Version)
			if health.Failure != nil {
				program.NeedsLogin = health.Failure.Kind == agent.LoginNeeded
				program.Problem, program.Fix = health.Failure.Message, health.Failure.Fix
			} else if health.LoggedIn {
				_ = m.LoggedIn(account) // the next reading replaces what this could not
			}
		})
	}
	probing.Wait()
	return programs
}

// fromRoot reads a relative program from the project's folder, where turns start.
func (m Machine) fromRoot(command []string) []string {
	if len(command) == 0 || filepath.IsAbs(command[0]) || filepath.Base(command[0]) == command[0] {
		return command
	}
	return append([]string{filepath.Join(m.Root, command[0])}, command[1:]...)
}

func faults(programs []protocol.AgentHealth) error {
	var errs []error
	for _, program := range programs {
		if program.Problem == "" || program.Standby != "" {
			continue
		}
		var err error = &agent.Failure{Message: program.Problem, Fix: program.Fix}
		if len(program.UsedBy) > 0 {
			err = fmt.Errorf("%s cannot take a turn: %w", strings.Join(program.UsedBy, " and "), err)
		}
		errs = append(errs, err)
	}
	if slices.ContainsFunc(programs, func(p protocol.AgentHealth) bool { return p.Fix != "" && stopsRun(p) }) {
		errs = append(errs, errors.New("to use another agent program instead, change `provider` in that participant's file under .autodev/participants/"))
	}
	return errors.Join(errs...)
}

// withAccounts adds the logins that no participant starts on to a list of programs to probe.
func withAccounts(programs []protocol.AgentHealth, accounts ...protocol.Account) []protocol.AgentHealth {
	for _, account := range accounts {
		program := protocol.AgentHealth{Provider: account.Provider, Account: unlessDefault(account.Name, account.Provider)}
		listed := slices.ContainsFunc(programs, func(p protocol.AgentHealth) bool {
			return p.Provider == program.Provider && p.Account == program.Account
		})
		// The other providers have no program but the one that a participant names.
		if !listed && IsStandard(account.Provider) {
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

// IsStandard reports whether AutoDev knows a provider's program without being told it.
func IsStandard(provider protocol.Provider) bool {
	return slices.Contains(config.StandardProviders(), provider)
}
