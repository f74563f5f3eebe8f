package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// Lane is a workspace with a branch that is to land on the target.
type Lane struct{ Workspace }

// Lane names a lane's worktree, by an absolute path, and its branch. It makes nothing.
func (t *Target) Lane(path, branch string) Lane { return Lane{t.workspace(path, branch)} }

// record is nil unless the lane is ready to work in.
func (l Lane) record() (*record, error) {
	r, err := readRecord(l.Path)
	if err != nil || r.Local == nil || r.Unfinished {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(l.Path, ".git")); err != nil {
		return nil, l.checkEmpty()
	}
	return &r, nil
}

// readyWorkTree refuses a lane that is not ready to work in.
func (l Lane) readyWorkTree() (workTree, error) {
	record, err := l.record()
	if err == nil && record == nil {
		err = fmt.Errorf("the lane's worktree %s is gone", l.Path)
	}
	return l.workTree(), err
}

// Make gives the lane its worktree and sets it up, unless that is done. A new
// branch begins at the target's tip. What an interrupted Make left is thrown away.
func (l Lane) Make(ctx context.Context, setup Setup) error {
	tip, err := l.target.Tip(ctx)
	if err != nil {
		return err
	}
	return l.MakeAt(ctx, tip, setup)
}

// MakeAt is Make with a new branch beginning at start.
func (l Lane) MakeAt(ctx context.Context, start string, setup Setup) error {
	if record, err := l.record(); err != nil || record != nil {
		return err
	}
	if err := l.checkOut(ctx, start); err != nil {
		return err
	}
	return l.SetUp(ctx, setup)
}
