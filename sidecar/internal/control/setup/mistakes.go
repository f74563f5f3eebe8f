package setup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/config"
)

// mistakesOf is what a team that parses names in vain, on this machine and in this run.
func mistakesOf(run *control.Run, view protocol.RunView, team protocol.Team) []config.Mistake {
	var tasks []string
	if view.Swarm != nil {
		for _, lane := range view.Swarm.Lanes {
			tasks = append(tasks, lane.Task)
		}
	}
	return run.MachineFor(team, false).Mistakes(tasks)
}

// refuseMistakes keeps those that an edit adds from being confirmed. A start
// looks at accounts and programs, and can be refused at no cost. A live run
// would stop at its next turn, so it takes nothing that is in doubt.
func refuseMistakes(ctx context.Context, run *control.Run, files project.Files) error {
	// What cannot be read is reported by whoever needs it.
	view, _ := run.Status()
	confirmed, _ := run.ConfirmedFiles()
	before, _ := project.Parse(confirmed)
	team, _ := project.Parse(files)
	old := mistakesOf(run, view, before)
	var errs []error
	for _, mistake := range mistakesOf(run, view, team) {
		isOld := slices.ContainsFunc(old, func(m config.Mistake) bool {
			return m.Participant == mistake.Participant && m.Message == mistake.Message
		})
		if !isOld && (view.Alive || mistake.IsSlip()) {
			if mistake.Doubtful {
				mistake.Message += "; if you mean it, pause the run and confirm again"
			}
			errs = append(errs, files.Place(mistake))
		}
	}
	err := errors.Join(errs...)
	if !view.Alive || maps.Equal(files, confirmed) {
		return err
	}
	if err == nil {
		err = run.MachineFor(reseated(before, team), false).Check(ctx)
	}
	if err != nil {
		return fmt.Errorf("%w\nthe edit cannot be confirmed as it is, and the run goes on without it", err)
	}
	return nil
}

// reseated is the team with only those who are new, or have another provider or account.
func reseated(before, team protocol.Team) protocol.Team {
	team.Participants = slices.DeleteFunc(slices.Clone(team.Participants), func(p protocol.Participant) bool {
		was, _ := before.Participant(p.Name)
		return was.Provider == p.Provider && was.Account == p.Account
	})
	return team
}
