package engine

import (
	"context"
	"slices"

	"autodev/shared/protocol"
)

// maxNamedUncopied is how many files without a copy one daemon names.
const maxNamedUncopied = 20

// copying is what an engine remembers about the private copies of ignored files.
type copying struct {
	// rested means that the run has stopped or slept since the last turn, so the user may have changed the files.
	rested bool
	// unkept means that an agent or a check may have changed them since the last checkpoint.
	unkept bool
	// found is the files as they were last recorded during a rest.
	found protocol.Snapshot
	named []string
}

// resumeCopying works out, as a run is started again, what it knew when it stopped.
func (e *engine) resumeCopying() {
	work := e.state.Work
	e.copying.found = work.Kept
	e.copying.rested, e.copying.unkept = true, work.Left.Tree == "" || work.Left.Copies != work.Kept.Copies
}

// keepFirstCopies adds to checkpoint 0 the ignored files that a worktree gets only after the run has begun.
func (e *engine) keepFirstCopies(ctx context.Context, setUp protocol.Snapshot) error {
	base := e.state.Begin.Base
	if e.state.Launches > 0 || setUp.Copies == base.Copies {
		return nil
	}
	base.Copies, e.copying.unkept = setUp.Copies, false
	if err := e.repo.Keep(ctx, e.state.Begin.Run, 0, base); err != nil {
		return err
	}
	return e.ledger.Record(protocol.Entry{Rebase: &protocol.Rebase{Snapshot: setUp, SetUp: true}})
}

// checkpointAfterRest keeps the ignored files that changed while the run was
// stopped or asleep, as the turn could destroy them before any post keeps them.
func (t *turn) checkpointAfterRest(ctx context.Context) error {
	was := t.copying
	defer func() { t.copying.rested, t.copying.unkept = false, true }()
	if !was.rested || !t.repoOptions.Copies || !t.repoOptions.Checkpoints {
		return nil
	}
	files, err := t.snapshot(ctx)
	if err != nil || files.Copies == "" || files.Copies == t.state.Work.Kept.Copies {
		return err
	}
	post := t.state.BeforeTurn(files)
	post.UserEdits = !was.unkept
	if err := t.checkpoint(ctx, &post); err != nil {
		return err
	}
	_, err = t.ledger.Post(post)
	return err
}

// nameUncopied warns once of each file that has no copy.
func (e *engine) nameUncopied() {
	for _, file := range e.repo.Uncopied() {
		if named := &e.copying.named; len(*named) < maxNamedUncopied && !slices.Contains(*named, file.Path) {
			*named = append(*named, file.Path)
			e.warn("%s has no private copy, so a restore cannot bring it back: it %s.", file.Path, file.Why)
		}
	}
}
