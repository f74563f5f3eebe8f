package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/copies"
	"autodev/sidecar/internal/repo/generated"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/rules"
)

// teamWork is the sum of the team's steps, file by file.
type teamWork struct {
	*history
	steps []step
	// files has each file as the team first found it, and as it would be had nobody else changed it since.
	files map[string]repo.Difference
	// mixed are the files in which the team went on to change lines that the user had.
	mixed map[string]bool
	// users are the files that the user changed since the run began.
	users map[string]bool
	// tools has the changes of checks and set-ups to files that the team has not changed.
	tools map[string]repo.Difference
	// ignored are the user's ignored files, as the run began.
	ignored map[string]copies.File
	leftOut []protocol.LeftOut
	// allowed holds the IDs of the credentials that the user has let through in a swarm.
	allowed []string
}

// TeamDiff is all that the team has changed, as of its last post or merge. It is empty before the run starts.
func TeamDiff(ctx context.Context, run *control.Run, params protocol.TeamDiffParams) (protocol.TeamDiff, error) {
	diff := protocol.TeamDiff{Files: []protocol.FileDiff{}}
	w, err := openTeamWork(ctx, run)
	if w == nil {
		return diff, err
	}
	defer w.Close()
	wanted := map[string]bool{}
	for _, path := range params.Paths {
		wanted[path] = true
	}
	diff.LeftOut, diff.Warnings = w.leftOut, warnings(w.state)
	for _, change := range w.changes() {
		if len(wanted) > 0 && !wanted[change.Path] {
			continue
		}
		file, err := w.describe(ctx, change, params.Patch)
		if err != nil {
			return diff, err
		}
		if w.mixed[file.Path] {
			file.Note = view.Dotted(file.Note, view.MixedNote)
		}
		diff.Files, diff.Added, diff.Deleted = append(diff.Files, file), diff.Added+file.Added, diff.Deleted+file.Deleted
	}
	return diff, nil
}

// Changed lists the files of a TeamDiff, without reading them.
func Changed(ctx context.Context, run *control.Run) ([]protocol.Change, error) {
	w, err := openTeamWork(ctx, run)
	if w == nil {
		return nil, err
	}
	defer w.Close()
	return gitcli.ChangesOf(w.changes()), nil
}

// openTeamWork is nil, with no error, if the run has not started.
func openTeamWork(ctx context.Context, run *control.Run) (*teamWork, error) {
	state, err := ledger.Read(run.Run)
	if err != nil || !state.Started() {
		return nil, err
	}
	checkout, _ := run.Checkout() // snapshots outlive a worktree
	h, err := openAt(ctx, follow.Own(run), state, cmp.Or(checkout, run.Project.Root), false)
	if err != nil {
		return nil, err
	}
	w := &teamWork{history: h, files: map[string]repo.Difference{}, tools: map[string]repo.Difference{}, mixed: map[string]bool{}, users: map[string]bool{}}
	w.ignored, _ = h.Copies(state.Begin.Base) // none are left once the run is pruned
	if err := w.sum(ctx); err != nil {
		h.Close()
		return nil, fmt.Errorf("work out the team's change: %w", err)
	}
	return w, nil
}

// wasIgnored reports whether a file that seems new is one of the user's that was ignored, and no longer is.
func (w *teamWork) wasIgnored(change repo.Difference) bool {
	was, ok := w.ignored[change.Path]
	return ok && !was.Mode.IsDir() && change.From == (repo.Entry{})
}

func (w *teamWork) sum(ctx context.Context) error {
	landings, elsewhere, err := w.readSwarm(ctx)
	if err != nil {
		return err
	}
	if w.steps, err = w.retrace(landings); err != nil {
		return err
	}
	// landed holds each version of a file that a merge made, which the lead's snapshots show again.
	type version struct {
		path string
		repo.Entry
	}
	landed := map[version]bool{}
	changes := make([][]repo.Difference, len(w.steps))
	for i, s := range w.steps {
		if changes[i], err = w.changesIn(ctx, s); err != nil {
			return err
		}
		for _, change := range changes[i] {
			made := version{change.Path, change.To}
			landed[made] = landed[made] || s.by == byMerge
		}
	}
	for i, s := range w.steps {
		for _, change := range changes[i] {
			if s.by != byMerge && landed[version{change.Path, change.To}] {
				continue
			}
			if err := w.add(ctx, s.by, change); err != nil {
				return err
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(w.tools)) {
		w.leftOut = append(w.leftOut, protocol.LeftOut{Path: path, Why: "was written by a check or the set-up"})
	}
	w.leftOut = append(w.leftOut, elsewhere...)
	return nil
}

// changesIn has a file that was ignored as changed from what it was, and not as new.
func (w *teamWork) changesIn(ctx context.Context, s step) ([]repo.Difference, error) {
	if s.by == byMerge {
		changes, err := w.CommitDifferences(ctx, s.from.Head, s.to.Head)
		return slices.DeleteFunc(changes, func(c repo.Difference) bool { return strings.HasPrefix(c.Path, project.Folder+"/") }), err
	}
	changes, err := w.Differences(ctx, s.from.Tree, s.to.Tree)
	for i, change := range changes {
		if s.by == byTeam && w.wasIgnored(change) {
			changes[i].From = repo.Entry{Mode: change.To.Mode, Hash: w.ignored[change.Path].Hash.String()}
		}
	}
	return changes, err
}

func (w *teamWork) add(ctx context.Context, by doer, change repo.Difference) (err error) {
	path := change.Path
	file, isTeams := w.files[path]
	made, isTools := w.tools[path]
	switch {
	case by == byUser:
		w.users[path] = true
	case isTeams:
		var clean bool
		file.To, clean, err = w.Transplant(ctx, change, file.To)
		w.files[path], w.mixed[path] = file, w.mixed[path] || !clean && (by == byMerge || w.users[path])
	case by == byTool && !isTools:
		w.tools[path] = change
	case by == byTool, isTools && generated.ByName(path): // as when an agent runs the same tests
	case isTools:
		w.files[path] = repo.Difference{Path: path, From: made.From, To: change.To}
		delete(w.tools, path)
	default:
		w.files[path] = change
	}
	return err
}

// changes are sorted by path.
func (w *teamWork) changes() []repo.Difference {
	all := slices.SortedFunc(maps.Values(w.files), func(a, b repo.Difference) int { return cmp.Compare(a.Path, b.Path) })
	return slices.DeleteFunc(all, func(change repo.Difference) bool { return change.From == change.To })
}

// warnings say why the work may not be ready to take.
func warnings(state *rules.State) []protocol.Line {
	var failing []protocol.CheckResult
	if checks := state.Checks; checks != nil && checks.Claim != 0 {
		failing = slices.DeleteFunc(slices.Clone(checks.Results), func(r protocol.CheckResult) bool { return r.Passed })
	}
	return view.Unready(state.Status, failing)
}
