package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/words"
)

// userChanges is the user's checkout as three trees, whose differences are their uncommitted changes.
type userChanges struct {
	head, index, disk string
	user              gitcli.Git
	// files has all that is on disk staged.
	files gitcli.IndexCopy
}

// readUserChanges changes nothing in the checkout. The caller discards its files.
func readUserChanges(ctx context.Context, user gitcli.Git, pending repo.Pending) (u *userChanges, err error) {
	u = &userChanges{user: user}
	if u.head, err = user.Tree(ctx, user.Commit(ctx, "HEAD")); err != nil {
		return nil, err
	}
	if u.files, err = user.CopyIndex(ctx); err != nil {
		return nil, err
	}
	if u.index, err = u.files.Run(ctx, "write-tree"); err == nil {
		if err = pending.StageAll(ctx, u.files.Git, u.head); err == nil {
			u.disk, err = u.files.Run(ctx, "write-tree")
		}
	}
	if err != nil {
		u.files.Discard()
		return nil, err
	}
	return u, nil
}

// carryOnto makes the files, and then the index, what they would be had the user
// made their changes on top of commit. If those conflict, it changes nothing.
func (u *userChanges) carryOnto(ctx context.Context, commit string) error {
	if err := u.includeAdded(ctx, commit); err != nil {
		return err
	}
	theirs, errTheirs := u.user.Tree(ctx, commit)
	index, inIndex, errIndex := u.user.MergeTrees(ctx, u.head, u.index, theirs)
	disk, onDisk, errDisk := u.user.MergeTrees(ctx, u.head, u.disk, theirs)
	if err := errors.Join(errTheirs, errIndex, errDisk); err != nil {
		return err
	}
	if conflicts := slices.Compact(slices.Sorted(slices.Values(append(inIndex, onDisk...)))); len(conflicts) > 0 {
		return fmt.Errorf("nothing is merged: the team's work would overwrite your uncommitted changes to %s; "+
			"commit them, stash them or move them away, and merge again", words.Few(conflicts, shownPaths))
	}
	toStage, errIndex := u.user.Diff(ctx, u.index, index)
	toWrite, errDisk := u.user.Diff(ctx, u.disk, disk)
	if err := errors.Join(errIndex, errDisk, refuseOverwrite(ctx, u.files.Git, toWrite)); err != nil {
		return err
	}
	undo, err := u.user.MoveSubmodules(ctx, u.disk, disk)
	if err != nil {
		return fmt.Errorf("nothing is merged: %w", err)
	}
	// Git writes nothing if one of these files has been edited since it was read.
	if err := u.files.Finish(ctx, "read-tree", "-m", "-u", u.disk, disk); err != nil {
		undo()
		return err
	}
	return u.user.ResetPaths(ctx, index, gitcli.PathsOf(toStage))
}

// includeAdded counts among the user's files those, ignored or left out, that
// commit adds too. A merge that was cut short may have written them.
func (u *userChanges) includeAdded(ctx context.Context, commit string) error {
	edits, err := u.user.Diff(ctx, u.head, commit)
	if err != nil {
		return err
	}
	both := slices.DeleteFunc(edits, func(e gitcli.Difference) bool {
		info, err := os.Lstat(filepath.Join(u.user.Dir, e.Path))
		return !e.IsAdded() || err != nil || info.IsDir()
	})
	if err := u.files.Stage(ctx, gitcli.PathsOf(both)); err != nil {
		return err
	}
	u.disk, err = u.files.Run(ctx, "write-tree")
	return err
}
