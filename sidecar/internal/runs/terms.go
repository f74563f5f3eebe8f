package runs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
)

// ErrUnconfirmed means that the user has not confirmed a team on this machine.
var ErrUnconfirmed = errors.New("the team is not confirmed on this machine; run `autodev confirm`")

// Confirmed returns the files as the user last confirmed them on this machine.
// A damaged copy confirms nothing, so its error is ErrUnconfirmed too.
func (r Run) Confirmed() (project.Files, error) {
	files, err := journal.Load[project.Files](r.confirmedPath())
	switch {
	case errors.Is(err, fs.ErrNotExist) && r.Ended(): // An archive may have only its goal.
		goal, err := os.ReadFile(filepath.Join(r.Parent().Dir, project.GoalFile))
		return project.Files{project.GoalFile: string(goal)}, err
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrUnconfirmed
	case errors.Is(err, journal.ErrDamaged):
		return nil, fmt.Errorf("%w, so %w", err, ErrUnconfirmed)
	}
	return files, err
}

// ConfirmedTeam is Confirmed, parsed, with the hooks that the run keeps.
func (r Run) ConfirmedTeam() (protocol.Team, error) {
	files, err := r.Confirmed()
	if err != nil {
		return protocol.Team{}, err
	}
	team, err := r.TeamIn(files)
	if err != nil || !team.Config.CommitHooks {
		return team, err
	}
	hooks, err := r.Hooks()
	team.Hooks = hooks.Kept
	return team, err
}

// Confirm records that the user accepted files: the ones they were shown,
// whatever .autodev/ holds by now.
func (r Run) Confirm(files project.Files) error {
	if _, err := r.Confirmed(); errors.Is(err, journal.ErrNewerFormat) {
		return err
	}
	if err := r.MakeDir(); err != nil {
		return err
	}
	// A start may commit the folder before it has looked at the memory.
	if err := r.OpenMemory().Ignore(); err != nil {
		return err
	}
	return journal.Store(r.confirmedPath(), files)
}

func (r Run) confirmedPath() string { return filepath.Join(r.Parent().Dir, "confirmed.json") }

// TeamIn is the team that files give this run.
func (r Run) TeamIn(files project.Files) (protocol.Team, error) {
	team, err := project.Parse(files)
	swarm, choiceErr := r.SwarmChoice()
	return AsChosen(team, swarm), errors.Join(err, choiceErr)
}

// SwarmChoice is what the user said with --swarm, which holds for this run alone. It is nil if they did not say.
func (r Run) SwarmChoice() (*bool, error) { return loadIfThere[*bool](r.choicePath()) }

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
