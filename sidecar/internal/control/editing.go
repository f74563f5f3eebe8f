package control

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
)

// Buffers holds files as an editor has them, saved or not, by their paths in .autodev/.
type Buffers = project.Files

// Fault is a mistake in one of a team's files.
type Fault = project.Problem

// TeamFile splits the path of a goal, config or participant into the folder
// that holds .autodev/, and its path in there.
func TeamFile(file string) (root, name string, ok bool) { return project.TeamFile(file) }

// AsRead gives an editor's text the form that it has when read from disk.
func AsRead(text string) string { return project.AsRead(text) }

// Faults lists, by file, what would be wrong with the team if buffers were saved.
func (r *Run) Faults(buffers Buffers) map[string][]Fault {
	faults := map[string][]Fault{}
	for _, problem := range r.Project.Vet(buffers) {
		name := strings.TrimPrefix(problem.File, project.Folder+"/")
		faults[name] = append(faults[name], *problem)
	}
	return faults
}

// Complete suggests what could be typed at a byte offset in one of a team's files.
func (r *Run) Complete(name, text string, offset int) project.Completion {
	return r.Project.Complete(name, text, offset)
}

// Standing is what the user could do from a team's files.
type Standing struct {
	// StartFrom is the goal's file, unless the run is alive.
	StartFrom string
	// Unconfirmed lists the files that are new or changed since the user last confirmed.
	Unconfirmed []string
}

// Standing also returns the view that it rests on. What cannot be read offers
// nothing; Faults and Status say why.
func (r *Run) Standing() (standing Standing, view protocol.RunView) {
	view, err := r.Status()
	if err == nil && !view.Alive {
		standing.StartFrom = project.GoalFile
	}
	confirmed, _ := r.confirmed()
	if files, err := r.Project.Files(); err == nil {
		for _, change := range files.ChangedSince(confirmed) {
			standing.Unconfirmed = append(standing.Unconfirmed, strings.TrimPrefix(change.Path, project.Folder+"/"))
		}
	}
	return standing, view
}

// RequireSaved refuses to act on files that are not what the user has before them.
func (r *Run) RequireSaved(buffers Buffers) error {
	files, err := r.Project.Files()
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
