package providers

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/profile"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
)

// On returns a provider that runs and probes under an account's profile folder,
// and whose command for logging in names that folder.
func On(provider agent.Provider, account protocol.Account) agent.Provider {
	return onAccount{provider, account}
}

// Reader reads accounts through their programs: the one that a participant on
// the same provider names, or else the one on PATH.
func Reader(team protocol.Team, env []string) capacity.Reader {
	return func(ctx context.Context, account protocol.Account) (protocol.Reading, error) {
		gauge, ok := For(account.Provider).(agent.Gauge)
		if !ok {
			return protocol.Reading{}, nil
		}
		program := slices.Clone(programOf(team, account))
		// A reading is taken outside the project, where a relative path would lead nowhere.
		if len(program) > 0 && filepath.Base(program[0]) != program[0] {
			var err error
			if program[0], err = filepath.Abs(program[0]); err != nil {
				return protocol.Reading{}, err
			}
		}
		return gauge.ReadCapacity(ctx, program, environment(account, env))
	}
}

// programOf is the command that a team runs an account with; nil means the one on PATH.
func programOf(team protocol.Team, account protocol.Account) []string {
	var program []string
	for _, participant := range slices.Backward(team.Participants) {
		if participant.AccountName() == account.Name {
			return participant.Command
		}
		if participant.Provider == account.Provider {
			program = participant.Command
		}
	}
	return program
}

type onAccount struct {
	provider agent.Provider
	account  protocol.Account
}

func (o onAccount) Run(ctx context.Context, turn agent.Turn) (agent.Result, error) {
	turn.Env = environment(o.account, turn.Env)
	settings := profile.Settings(turn.Dir)
	result, err := o.provider.Run(ctx, turn)
	for _, path := range profile.Settings(turn.Dir) {
		if turn.Sandbox != nil && !slices.Contains(settings, path) {
			turn.Warnf("%s is new. It can name commands, so read it before you start an agent there yourself.", path)
		}
	}
	if err != nil {
		o.aimLogin(agent.AsFailure(err), turn.Env)
	}
	return result, err
}

func (o onAccount) Probe(ctx context.Context, program, env []string) agent.Health {
	env = environment(o.account, env)
	health := o.provider.Probe(ctx, program, env)
	if health.Failure != nil {
		o.aimLogin(health.Failure, env)
	}
	return health
}

// aimLogin keeps the user from logging in to their default profile instead.
func (o onAccount) aimLogin(failure *agent.Failure, env []string) {
	name := profile.Variable(o.account.Provider)
	isNamed := o.account.Dir != "" && proc.Getenv(env, name) != ""
	if failure.Kind != agent.LoginNeeded || !isNamed || !strings.HasPrefix(failure.Fix+" ", string(o.account.Provider)+" ") {
		return
	}
	if runtime.GOOS == "windows" {
		failure.Fix = "$env:" + name + "='" + strings.ReplaceAll(o.account.Dir, "'", "''") + "'; " + failure.Fix
		return
	}
	failure.Fix = name + "='" + strings.ReplaceAll(o.account.Dir, "'", `'\''`) + "' " + failure.Fix
}

func environment(account protocol.Account, env []string) []string {
	if env == nil {
		env = os.Environ()
	}
	// Of two entries for one name, a process is given the last.
	env = append(slices.Clone(env), protocol.EnvAccount+"="+account.Name)
	if account.Dir == "" {
		return env
	}
	name := profile.Variable(account.Provider)
	if account.Provider == protocol.Opencode {
		env = append(env, protocol.EnvUsersDataHome+"="+proc.Getenv(env, name))
	}
	if account.Provider == protocol.Claude {
		// Naming its usual folder, or another spelling of one, sends Claude Code to another keychain entry and state file.
		unnamed := slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		for _, usual := range [][]string{env, unnamed} {
			if sandbox.Resolve(filepath.Clean(profile.Dir(protocol.Claude, usual))) == sandbox.Resolve(account.Dir) {
				return usual
			}
		}
	}
	return append(env, name+"="+account.Dir)
}
