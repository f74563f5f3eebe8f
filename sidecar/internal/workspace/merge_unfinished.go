package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/words"
)

// unfinished is the user's checkout as three trees, whose differences are their uncommitted changes.
type unfinished struct {
	head, index, disk string
	// files is user with an index of its own, in which all that is on disk is staged.
	user, files git
	discard     func()
}

// readUnfinished changes nothing in the checkout. The caller calls discard.
func readUnfinished(ctx context.Context, user git, pending repo.Pending) (u *unfinished, err error) {
	u = &unfinished{user: user, head: user.treeOf(ctx, "HEAD")}
	if u.head == "" {
		if u.head, err = user.run(ctx, "mktree"); err != nil {
			return nil, err
		}
	}
	if u.files, u.discard, err = user.withIndexCopy(ctx); err != nil {
		return nil, err
	}
	if u.index, err = u.files.run(ctx, "write-tree"); err == nil {
		if err = u.files.addAll(ctx, pending.LeftOut); err == nil {
			u.disk, err = u.files.run(ctx, "write-tree")
		}
	}
	if err != nil {
		u.discard()
		return nil, err
	}
	return u, nil
}

// carryOnto makes the files, and then the index, what they would be had the user
// made their changes on top of commit. If those conflict, it changes nothing.
func (u *unfinished) carryOnto(ctx context.Context, commit string) error {
	if err := u.includeAdded(ctx, commit); err != nil {
		return err
	}
	theirs := u.user.treeOf(ctx, commit)
	index, inIndex, errIndex := u.user.mergeTrees(ctx, u.head, u.index, theirs)
	disk, onDisk, errDisk := u.user.mergeTrees(ctx, u.head, u.disk, theirs)
	if err := errors.Join(errIndex, errDisk); err != nil {
		return err
	}
	if conflicts := slices.Compact(slices.Sorted(slices.Values(append(inIndex, onDisk...)))); len(conflicts) > 0 {
		return fmt.Errorf("nothing is merged: the team's work would overwrite your uncommitted changes to %s; "+
			"commit them, stash them or move them away, and merge again", words.Few(conflicts, shownPaths))
	}
	toStage, errIndex := u.user.edits(ctx, u.index, index)
	toWrite, errDisk := u.user.edits(ctx, u.disk, disk)
	if err := errors.Join(errIndex, errDisk, refuseOverwrite(ctx, u.files, toWrite)); err != nil {
		return err
	}
	undo, err := u.user.moveSubmodules(ctx, u.disk, disk)
	if err != nil {
		return fmt.Errorf("nothing is merged: %w", err)
	}
	// Git writes nothing if one of these files has been edited since it was read.
	if err := u.files.finish(ctx, "read-tree", "-m", "-u", u.disk, disk); err != nil {
		undo()
		return err
	}
	return u.user.resetPaths(ctx, index, pathsOf(toStage))
}

// includeAdded counts among the user's files those, ignored or left out, that
// commit adds too. A merge that was cut short may have written them.
func (u *unfinished) includeAdded(ctx context.Context, commit string) error {
	edits, err := u.user.edits(ctx, u.head, commit)
	if err != nil {
		return err
	}
	both := slices.DeleteFunc(edits, func(e edit) bool {
		info, err := os.Lstat(filepath.Join(u.user.dir, e.path))
		return !e.isAdded || err != nil || info.IsDir()
	})
	if err := u.files.stage(ctx, pathsOf(both)); err != nil {
		return err
	}
	u.disk, err = u.files.run(ctx, "write-tree")
	return err
}

// refuseOverwrite guards ignored files, which git replaces without a word.
func refuseOverwrite(ctx context.Context, user git, edits []edit) error {
	for _, edit := range edits {
		if !edit.isAdded || edit.isLink && user.in(edit.path).isCheckout() {
			continue
		}
		if lost, err := inTheWay(ctx, user, edit.path); err != nil {
			return err
		} else if lost != "" {
			return fmt.Errorf("the merge would overwrite %s, which git does not track; move it away and merge again", lost)
		}
	}
	return nil
}

// inTheWay finds what git would delete, untracked, to make room for a new file:
// a file of that name, one in a folder of that name, or one named like a folder above it.
func inTheWay(ctx context.Context, user git, added string) (string, error) {
	for name := path.Clean(added); name != "."; name = path.Dir(name) {
		if info, err := os.Lstat(filepath.Join(user.dir, name)); err == nil && (name == added || !info.IsDir()) {
			untracked, err := user.run(ctx, "ls-files", "-z", "--others", "--directory", "--no-empty-directory", "--", ":(literal)"+name)
			first, _, _ := strings.Cut(untracked, "\x00")
			return first, err
		}
	}
	return "", nil
}
