package accounts

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project/config"
)

// Mistakes lists the accounts, programs, efforts and successors that the team
// names in vain. tasks are those of its swarm. It runs no program.
func (m Machine) Mistakes(tasks []string) (mistakes []config.Mistake) {
	payers, _ := m.Payers(m.Team) // VetTeam reports settings that cannot be read
	payer := func(name string) (found protocol.Payer) {
		if i := slices.IndexFunc(payers, func(p protocol.Payer) bool { return p.Name == name }); i >= 0 {
			found = payers[i]
		}
		return found
	}
	for _, p := range m.Team.Participants {
		if account := payer(p.AccountName()); account.Problem != "" && account.Provider != p.Provider {
			mistakes = append(mistakes, config.Mistake{Participant: p.Name, Key: "account", Message: account.Problem})
		}
		if problem := m.missing(p.Command); problem != "" {
			mistakes = append(mistakes, config.Mistake{Participant: p.Name, Key: "command", Message: problem})
		}
	}
	for i, name := range m.Team.Config.Pool {
		if account := payer(name); account.Problem != "" && account.Provider == "" {
			mistakes = append(mistakes, config.Mistake{Key: "pool", Item: i, Message: account.Problem})
		}
	}
	// Another machine may offer any account.
	isAccount := func(name string) bool { return payer(name).Name != "" || m.Shared() }
	return slices.Concat(mistakes, config.EffortMistakes(m.Team), config.SuccessorMistakes(m.Team, isAccount, tasks))
}

// missing says why a participant's own program cannot be run.
func (m Machine) missing(command []string) string {
	if len(command) == 0 {
		return ""
	}
	switch _, err := proc.LookPath(command[0], m.Root, m.Env); {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Sprintf("the program %.200q may not be run; make it executable, as with chmod +x", command[0])
	case err != nil:
		return fmt.Sprintf("the program %.200q was not found; install it, or correct its name", command[0])
	}
	return ""
}
