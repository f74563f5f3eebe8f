package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"autodev/sidecar/internal/journal"
)

// Lane is a worktree with a branch that is to land on the target.
type Lane struct {
	Path, Branch string
	target       *Target
	git          git
}

// Lane names a lane's worktree and branch, and makes nothing. The path is
// absolute; it and the file path+".json" are the lane's alone.
func (t *Target) Lane(path, branch string) Lane {
	return Lane{Path: path, Branch: branch, target: t, git: git{dir: path, env: t.identity()}}
}

// Dir is the project's folder in the worktree.
func (l Lane) Dir() string { return filepath.Join(l.Path, filepath.FromSlash(l.target.prefix)) }

// laneRecord is written once a lane is set up. Nothing works in one before
// that, so whatever an interrupted Make left can be thrown away.
type laneRecord struct {
	// Checkpoint is what the lane was rebuilt from, if anything.
	Checkpoint string     `json:"checkpoint,omitempty"`
	Local      localFiles `json:"local"`
}

func (l Lane) recordPath() string { return l.Path + ".json" }

// record is nil unless the lane is ready to work in.
func (l Lane) record() (*laneRecord, error) {
	data, err := os.ReadFile(l.recordPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(l.Path, ".git")); err != nil {
		if entries, _ := os.ReadDir(l.Path); len(entries) > 0 {
			return nil, fmt.Errorf("%s is no longer a git worktree, but holds files; move it away, and it is made again from the branch %s", l.Path, l.Branch)
		}
		return nil, nil
	}
	var record laneRecord
	if err := json.Unmarshal(data, &record); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", l.recordPath(), err)
	}
	return &record, nil
}

func (l Lane) localFiles() (localFiles, error) {
	record, err := l.record()
	if err != nil {
		return nil, err
	} else if record == nil {
		return nil, fmt.Errorf("the lane's worktree %s is gone", l.Path)
	}
	return record.Local, nil
}

// Make gives the lane its worktree and sets it up, unless that is done. A new
// branch begins at the target's tip.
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
	return l.finishMaking(ctx, setup, "")
}

func (l Lane) checkOut(ctx context.Context, start string) error {
	if err := errors.Join(os.RemoveAll(l.recordPath()), journal.MkdirAll(filepath.Dir(l.Path))); err != nil {
		return err
	}
	return l.target.checkOut(ctx, l.Path, l.Branch, start)
}

func (t *Target) checkOut(ctx context.Context, path, branch, start string) error {
	t.worktrees.Lock()
	defer t.worktrees.Unlock()
	if err := checkOut(ctx, t.git, path, branch, start, t.prefix); err != nil {
		return fmt.Errorf("make the worktree %s: %w", path, err)
	}
	return nil
}

func (l Lane) finishMaking(ctx context.Context, setup Setup, checkpoint string) error {
	local, err := l.setUp(ctx, setup)
	if err != nil {
		return err
	}
	return journal.WriteJSON(l.recordPath(), laneRecord{checkpoint, local})
}
