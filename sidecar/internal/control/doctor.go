package control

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
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/workspace"
)

// Doctor looks for what would stop a run: in the agent programs, the project's
// files, the run's records and the repository. It calls no model.
func (r *Run) Doctor(ctx context.Context) protocol.Diagnosis {
	diagnosis := protocol.Diagnosis{Problems: []string{}}
	_, _, filesErr := r.onDisk()
	if errors.Is(filesErr, ErrNotSetUp) {
		filesErr = nil
	}
	team, isConfirmed, _ := r.team() // a team that does not parse is among the files' problems
	state, recordsErr := ledger.Read(r.Run)
	checkoutErr := r.vetFolder(ctx)
	if recordsErr == nil && checkoutErr == nil {
		recordsErr, checkoutErr = errors.Join(ledger.Verify(r.Run), r.examineCheckpoints(ctx, state)), r.examineCheckout(ctx, team, state)
	}
	if err := errors.Join(filesErr, recordsErr, checkoutErr, r.vetAccounts(team)); err != nil {
		diagnosis.Problems = strings.Split(err.Error(), "\n")
	}

	programs := programsOf(team, isConfirmed)
	for _, standard := range standardPrograms() {
		if indexOf(programs, standard) < 0 {
			programs = append(programs, standard)
		}
	}
	declared, _ := r.machine().Declared() // settings that cannot be read are among the problems
	diagnosis.Agents = r.probeTeam(ctx, team, isConfirmed, withAccounts(programs, declared...))

	var anyReady, neededFails bool
	for _, health := range diagnosis.Agents {
		anyReady = anyReady || health.Problem == ""
		neededFails = neededFails || stopsRun(health)
	}
	diagnosis.OK = len(diagnosis.Problems) == 0 && !neededFails && (anyReady || len(team.Participants) > 0)
	return diagnosis
}

// examineCheckout returns what would keep a run from opening its checkout or making its baseline.
func (r *Run) examineCheckout(ctx context.Context, team protocol.Team, state *rules.State) error {
	if w, err := r.Worktree(); err != nil || w != nil && !r.HasFiles(*w) {
		return err // a start makes a missing worktree again
	}
	if len(team.Participants) == 0 {
		team.Config = protocol.DefaultConfig()
	}
	checkout, err := workspace.OpenCheckout(ctx, r.Run, team.Config)
	if err != nil {
		return err
	}
	defer checkout.Close()
	if err := r.checkBranch(ctx); err != nil && state.Status != protocol.Completed {
		return err
	}
	switch operation := checkout.Unfinished(); {
	case alive(state), !checkout.IsRepository(), operation != "" && state.OwnsUnfinished():
		return nil
	case operation != "":
		return &repo.UnfinishedError{Operation: operation}
	}
	if _, err := checkout.Pending(ctx); err != nil || state.HoldsBaseline() {
		return err
	}
	return checkout.StuckLock()
}

// CheckAgents says which programs of a team, not yet confirmed, could not take
// a turn, and how to mend each. Start makes the same check.
func (r *Run) CheckAgents(ctx context.Context, team protocol.Team) error {
	if err := r.vetAccounts(team); err != nil {
		return err
	}
	return faults(r.probeTeam(ctx, team, false, programsOf(team, false)))
}

func standardPrograms() (programs []protocol.AgentHealth) {
	for _, provider := range project.StandardProviders() {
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
func (r *Run) probe(ctx context.Context, programs []protocol.AgentHealth) []protocol.AgentHealth {
	var probing sync.WaitGroup
	for i := range programs {
		program := &programs[i]
		probing.Go(func() {
			account, err := r.machine().Account(cmp.Or(program.Account, string(program.Provider)))
			if err != nil && program.Account != "" { // a default login can do without the settings
				program.Problem = err.Error()
				return
			}
			health := providers.On(r.Provider(program.Provider), account).Probe(ctx, r.fromRoot(program.Command), r.Env)
			program.Installed, program.Path = health.Path != "", health.Path
			program.Version, program.LoggedIn = health.Version, health.LoggedIn
			program.Warning = providers.Untested(program.Provider, health.Version)
			if health.Failure != nil {
				program.NeedsLogin = health.Failure.Kind == agent.LoginNeeded
				program.Problem, program.Fix = health.Failure.Message, health.Failure.Fix
			}
		})
	}
	probing.Wait()
	return programs
}

// fromRoot reads a relative program from the project's folder, where turns start.
func (r *Run) fromRoot(command []string) []string {
	if len(command) == 0 || filepath.IsAbs(command[0]) || filepath.Base(command[0]) == command[0] {
		return command
	}
	return append([]string{filepath.Join(r.Project.Root, command[0])}, command[1:]...)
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
