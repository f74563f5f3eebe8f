package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
)

// isWhole is given the tree of another checkpoint that is whole, or "", to spare it most of the work.
func (h *history) isWhole(ctx context.Context, whole string, c protocol.Checkpoint) bool {
	return !c.Damaged && h.Verify(ctx, whole, c.Snapshot.Tree) == nil
}

// wholeBefore is the files of the last whole checkpoint in earlier, to compare last with.
func (h *history) wholeBefore(ctx context.Context, earlier []protocol.Checkpoint, last protocol.Checkpoint) (string, error) {
	for _, c := range slices.Backward(earlier) {
		if h.isWhole(ctx, last.Snapshot.Tree, c) {
			return c.Snapshot.Tree, nil
		}
	}
	return "", fmt.Errorf("checkpoint %d is whole, but those before it are damaged, so there is nothing to compare it with", last.Seq)
}

// damagedPins names the run's damaged checkpoints, and the damaged pins of what it saved.
func (h *history) damagedPins(ctx context.Context) (names []string, err error) {
	if !h.state.Started() {
		return nil, nil
	}
	pins, err := h.Pins(ctx, h.state.Begin.Run+"/")
	whole := ""
	for _, pin := range pins {
		if pin.Damaged || h.Verify(ctx, whole, pin.Snapshot.Tree) != nil {
			names = append(names, strings.TrimPrefix(pin.Name, h.state.Begin.Run+"/"))
		} else {
			whole = pin.Snapshot.Tree
		}
	}
	if ctx.Err() != nil { // what could not be looked at is not damaged
		return nil, ctx.Err()
	}
	return names, err
}

// CheckCheckpoints returns an error that names the damaged ones.
func CheckCheckpoints(ctx context.Context, run *control.Run) error {
	h, err := openHistory(ctx, follow.Own(run))
	if err != nil {
		return nil // The doctor reports a team or a checkout that cannot be read.
	}
	defer h.Close()
	names, err := h.damagedPins(ctx)
	if len(names) == 0 {
		return err
	}
	return fmt.Errorf("damaged checkpoints cannot be restored, and can make `git gc` and `git fetch` fail: %s; `autodev checkpoints prune` drops them", strings.Join(names, ", "))
}
