package runs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

// SwarmChoice is what the user said with --swarm, which holds for this run alone. It is nil if they did not say.
func (r Run) SwarmChoice() (*bool, error) {
	swarm, err := journal.Load[*bool](r.choicePath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return swarm, err
}

// ChooseSwarm records that choice.
func (r Run) ChooseSwarm(swarm *bool) error {
	if swarm == nil {
		return os.RemoveAll(r.choicePath())
	}
	return journal.Store(r.choicePath(), swarm)
}

func (r Run) choicePath() string { return filepath.Join(r.Parent().Dir, "swarm.json") }

// AsChosen is the part of a team that takes part in a run. With no choice, a
// team with a lead is a swarm, unless that lead is only for swarms.
func AsChosen(team protocol.Team, swarm *bool) protocol.Team {
	if swarm != nil && *swarm {
		return team
	}
	all := slices.Clone(team.Participants)
	team.Participants = slices.DeleteFunc(slices.Clone(all), func(p protocol.Participant) bool { return p.SwarmOnly || p.Lead && swarm != nil })
	if len(team.Participants) == 0 { // somebody must do the work
		for i := range all {
			all[i].Lead = false
		}
		team.Participants = all
	}
	return team
}
