package review

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/repo/copies"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/rules"
)

// findLosses names the ignored and left-out files that the run has deleted or overwritten, and a restore can bring back.
func findLosses(ctx context.Context, run *control.Run, state *rules.State) (losses []protocol.Loss, err error) {
	if !state.Started() || run.Ended() || run.IsRetired() {
		return nil, nil
	}
	h, err := openCheckout(ctx, run, state)
	if err != nil {
		return nil, err
	}
	defer h.Close()
	theirs, err := h.usersCopies()
	if err != nil || len(theirs) == 0 {
		return nil, err
	}
	last, err := h.Copies(cmp.Or(state.Work.Left, state.Work.Kept))
	if err != nil {
		return nil, err
	}
	named := map[string]int64{} // the deleted folders, each of which stands for what it held
	for _, name := range slices.Sorted(maps.Keys(theirs)) {
		now, held := last[name]
		loss := protocol.Loss{Change: protocol.Change{Path: name, Kind: protocol.Deleted}, Seq: theirs[name].seq}
		switch seq, inNamed := named[path.Dir(name)]; {
		case held && now.Hash != theirs[name].Hash:
			loss.Kind = protocol.Modified
		case held, disk.Exists(filepath.Join(h.Root(), name)): // it may have become tracked, or too large
			continue
		case inNamed && seq == loss.Seq:
			named[name] = seq
			continue
		case theirs[name].Mode.IsDir():
			named[name], loss.Path = loss.Seq, name+"/"
		}
		losses = append(losses, loss)
	}
	return losses, nil
}

// heldCopy is the latest version of a file, and the first checkpoint that has it.
type heldCopy struct {
	copies.File
	seq int64
}

// usersCopies is what the run began with, and what the user added or changed while it rested.
func (h *history) usersCopies() (map[string]heldCopy, error) {
	theirs := map[string]heldCopy{}
	add := func(seq int64, before, after protocol.Snapshot) {
		// Copies that are damaged count as far as they can be read.
		old, _ := h.Copies(before)
		files, _ := h.Copies(after)
		for name, file := range files {
			if file != old[name] {
				theirs[name] = heldCopy{file, seq}
			}
		}
	}
	previous := h.state.Begin.Base
	add(0, protocol.Snapshot{}, previous)
	_, err := h.logs.Thread().Each(0, func(post protocol.Post) error {
		if post.UserEdits {
			add(post.Seq, previous, post.Snapshot)
		}
		if post.Checkpoint {
			previous = post.Snapshot
		}
		return nil
	})
	return theirs, err
}
