package accounts

import (
	"context"
	"errors"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

// Check says which of the team's programs could not take a turn, and how to mend each.
func (m Machine) Check(ctx context.Context) error {
	if err := m.VetTeam(); err != nil {
		return err
	}
	return faults(m.probeTeam(ctx, programsOf(m.Team, m.Confirmed)))
}

// VetTeam says why the team's accounts, or the variables about them, would stop a run.
func (m Machine) VetTeam() error {
	_, err := m.Pool(m.Team)
	return errors.Join(err, m.Vet())
}

// Examine probes the team's programs, the standard ones and each declared account's, and says whether a run could start.
func (m Machine) Examine(ctx context.Context) (programs []protocol.AgentHealth, ready bool) {
	programs = programsOf(m.Team, m.Confirmed)
	for _, standard := range standardPrograms() {
		if indexOf(programs, standard) < 0 {
			programs = append(programs, standard)
		}
	}
	declared, _ := m.Declared() // VetTeam reports settings that cannot be read
	programs = m.probeTeam(ctx, withAccounts(programs, declared...))
	anyReady := slices.ContainsFunc(programs, func(p protocol.AgentHealth) bool { return p.Problem == "" })
	return programs, !slices.ContainsFunc(programs, stopsRun) && (anyReady || len(m.Team.Participants) > 0)
}

// Usable lists the standard providers that are ready, else those that are at least installed.
func (m Machine) Usable(ctx context.Context) ([]protocol.Provider, error) {
	var ready, installed []protocol.Provider
	found := m.probe(ctx, standardPrograms())
	for _, health := range found {
		if health.Problem == "" {
			ready = append(ready, health.Provider)
		} else if health.Installed {
			installed = append(installed, health.Provider)
		}
	}
	switch {
	case len(ready) > 0:
		return ready, nil
	case len(installed) > 0:
		return installed, nil
	}
	return nil, errors.Join(errors.New("a team needs Claude Code, Codex, Gemini CLI or opencode; `autodev demo` works without any"), faults(found))
}

// probeTeam is probe, and also finds a standby for each of the team's accounts that is logged out.
func (m Machine) probeTeam(ctx context.Context, programs []protocol.AgentHealth) []protocol.AgentHealth {
	for i, program := range m.probe(ctx, programs) {
		if program.NeedsLogin && len(program.UsedBy) > 0 {
			p, _ := m.Team.Participant(program.UsedBy[0])
			programs[i].Standby = m.standby(ctx, p)
		}
	}
	return programs
}

// standby names an account that is ready for p's work. Only the config's pool
// counts: a team that merely has two providers should hear of the login first.
func (m Machine) standby(ctx context.Context, p protocol.Participant) string {
	pool, _ := m.Pool(m.Team) // VetTeam reports those that are unsound
	for _, account := range pool {
		moved, possible := rules.OnAccount(m.Team, p, account)
		if !possible || account.Name == p.AccountName() || !slices.Contains(m.Team.Config.Pool, account.Name) {
			continue
		}
		programs := programsOf(protocol.Team{Participants: []protocol.Participant{moved}}, m.Confirmed)
		if len(programs) > 0 && faults(m.probe(ctx, programs)) == nil {
			return account.Name
		}
	}
	return ""
}

func stopsRun(program protocol.AgentHealth) bool {
	return program.Problem != "" && program.Standby == "" && len(program.UsedBy) > 0
}
