package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
)

// A process that the agent left running can trip a snapshot, so it gets a few tries.
const (
	snapshotAttempts = 3
	snapshotRetry    = 100 * time.Millisecond
)

func (e *engine) snapshot(ctx context.Context) (protocol.Snapshot, error) {
	if err := e.checkRoot(); err != nil {
		return protocol.Snapshot{}, err
	}
	snapshot, err := e.repo.Snapshot(ctx)
	for attempt := 1; err != nil && attempt < snapshotAttempts; attempt++ {
		if err := alarm.Sleep(ctx, snapshotRetry); err != nil {
			return snapshot, err
		}
		snapshot, err = e.repo.Snapshot(ctx)
	}
	if err != nil {
		return snapshot, fmt.Errorf("read the checkout: %w", err)
	}
	e.repo.LearnSecrets(e.ledger.Secrets)
	snapshot.Unfinished = e.repo.Unfinished()
	e.copying.unkept = e.copying.unkept || snapshot.Copies != e.state.Work.Kept.Copies && !e.copying.rested
	e.nameUncopied()
	return snapshot, e.nameLeftOut(e.repo.LeftOut())
}

// checkpoint keeps the snapshot of a post that is about to be stored, if the
// files have changed since the last that was kept.
func (e *engine) checkpoint(ctx context.Context, post *protocol.Post) error {
	e.copying.unkept = post.From == protocol.System // the turn goes on after such a post
	if kept := e.state.Work.Kept; !e.repoOptions.Checkpoints || post.Snapshot.Tree == kept.Tree && post.Snapshot.Copies == kept.Copies {
		return nil
	}
	post.Checkpoint = true
	return e.repo.Keep(ctx, e.state.Begin.Run, e.state.Seq+1, post.Snapshot)
}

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
			e.Warn("%s has no private copy, so a restore cannot bring it back: it %s.", file.Path, file.Why)
		}
	}
}
