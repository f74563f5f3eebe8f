package control

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
)

func damagedError(seq int64) error {
	return fmt.Errorf("checkpoint %d is damaged, as part of it is gone from where it was kept; `autodev checkpoints` lists those that are whole", seq)
}

// isWhole is given the tree of another checkpoint that is whole, or "", to spare it most of the work.
func isWhole(ctx context.Context, history *repo.Repo, whole string, c protocol.Checkpoint) bool {
	return !c.Damaged && history.Verify(ctx, whole, c.Snapshot.Tree) == nil
}

// wholeBefore is the files of the last whole checkpoint in earlier, to compare last with.
func wholeBefore(ctx context.Context, history *repo.Repo, earlier []protocol.Checkpoint, last protocol.Checkpoint) (string, error) {
	for _, c := range slices.Backward(earlier) {
		if isWhole(ctx, history, last.Snapshot.Tree, c) {
			return c.Snapshot.Tree, nil
		}
	}
	return "", fmt.Errorf("checkpoint %d is whole, but those before it are damaged, so there is nothing to compare it with", last.Seq)
}

// damagedPins names the run's damaged checkpoints, and the damaged pins of what it saved.
func damagedPins(ctx context.Context, history *repo.Repo, state *rules.State) (names []string, err error) {
	if !state.Started() {
		return nil, nil
	}
	pins, err := history.Pins(ctx, state.Begin.Run+"/")
	whole := ""
	for _, pin := range pins {
		if pin.Damaged || history.Verify(ctx, whole, pin.Snapshot.Tree) != nil {
			names = append(names, strings.TrimPrefix(pin.Name, state.Begin.Run+"/"))
		} else {
			whole = pin.Snapshot.Tree
		}
	}
	if ctx.Err() != nil { // what could not be looked at is not damaged
		return nil, ctx.Err()
	}
	return names, err
}

// examineCheckpoints returns an error that names the damaged ones.
func (r *Run) examineCheckpoints(ctx context.Context, state *rules.State) error {
	if !state.Started() {
		return nil
	}
	history, err := r.openHistory(ctx)
	if err != nil {
		return nil // The doctor reports a team or a checkout that cannot be read.
	}
	defer history.Close()
	names, err := damagedPins(ctx, history, state)
	if len(names) == 0 {
		return err
	}
	return fmt.Errorf("damaged checkpoints cannot be restored, and can make `git gc` and `git fetch` fail: %s; `autodev checkpoints prune` drops them", strings.Join(names, ", "))
}
