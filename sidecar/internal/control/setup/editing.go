package setup

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/complete"
	"autodev/sidecar/internal/project/config"
)

// Buffers holds files as an editor has them, saved or not, by their paths in .autodev/.
type Buffers = project.Files

// Fault is a mistake in one of a team's files.
type Fault = config.Problem

// TeamFile splits the path of a goal, config or participant into the folder
// that holds .autodev/, and its path in there.
func TeamFile(file string) (root, name string, ok bool) { return project.TeamFile(file) }

// AsRead gives an editor's text the form that it has when read from disk.
func AsRead(text string) string { return project.AsRead(text) }

// Faults lists, by file, what would be wrong with the team if buffers were saved.
func Faults(run *control.Run, view protocol.RunView, buffers Buffers) map[string][]Fault {
	faults := map[string][]Fault{}
	for _, problem := range run.Project.Vet(buffers, func(team protocol.Team) []config.Mistake { return mistakesOf(run, view, team) }) {
		name := strings.TrimPrefix(problem.File, project.Folder+"/")
		faults[name] = append(faults[name], *problem)
	}
	return faults
}

// Complete suggests what could be typed at a byte offset in one of a team's files.
func Complete(run *control.Run, name, text string, offset int) complete.Completion {
	return complete.At(run.Project, name, text, offset)
}

// Offers is what the user could do from a team's files.
type Offers struct {
	// StartFrom is the goal's file, unless the run is alive.
	StartFrom string
	// Unconfirmed lists the files that are new or changed since the user last confirmed.
	Unconfirmed []string
}

// OffersFor also returns the view that it rests on. What cannot be read offers
// nothing; Faults and Status say why.
func OffersFor(run *control.Run) (offers Offers, view protocol.RunView) {
	view, err := run.Status()
	if err == nil && !view.Alive {
		offers.StartFrom = project.GoalFile
	}
	confirmed, _ := run.ConfirmedFiles()
	if files, err := run.Project.Files(); err == nil {
		for _, change := range files.ChangedSince(confirmed) {
			offers.Unconfirmed = append(offers.Unconfirmed, strings.TrimPrefix(change.Path, project.Folder+"/"))
		}
	}
	return offers, view
}

// RequireSaved refuses to act on files that are not what the user has before them.
func RequireSaved(run *control.Run, buffers Buffers) error {
	files, err := run.Project.Files()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(buffers)) {
		if buffers[name] != files[name] {
			return fmt.Errorf("%s has changes that are not saved; save it, then try again", path.Join(project.Folder, name))
		}
	}
	return nil
}
