package control

import (
	"context"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

// probeTeam is probe, and also finds a standby for each of the team's accounts that is logged out.
func (r *Run) probeTeam(ctx context.Context, team protocol.Team, isConfirmed bool, programs []protocol.AgentHealth) []protocol.AgentHealth {
	for i, program := range r.probe(ctx, programs) {
		if program.NeedsLogin && len(program.UsedBy) > 0 {
			p, _ := team.Participant(program.UsedBy[0])
			programs[i].Standby = r.standby(ctx, team, isConfirmed, p)
		}
	}
	return programs
}

// standby names an account that is ready for p's work. Only the config's pool
// counts: a team that merely has two providers should hear of the login first.
func (r *Run) standby(ctx context.Context, team protocol.Team, isConfirmed bool, p protocol.Participant) string {
	pool, _ := r.machine().Pool(team) // vetAccounts reports those that are unsound
	for _, account := range pool {
		moved, possible := rules.OnAccount(team, p, account)
		if !possible || account.Name == p.AccountName() || !slices.Contains(team.Config.Pool, account.Name) {
			continue
		}
		programs := programsOf(protocol.Team{Participants: []protocol.Participant{moved}}, isConfirmed)
		if len(programs) > 0 && faults(r.probe(ctx, programs)) == nil {
			return account.Name
		}
	}
	return ""
}

func stopsRun(program protocol.AgentHealth) bool {
	return program.Problem != "" && program.Standby == "" && len(program.UsedBy) > 0
}
