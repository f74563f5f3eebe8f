package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"autodev/sidecar/internal/repo/gitcli"
)

// BringIn commits what the lane left and merges commit, as a rule the target's
// tip, into it. After a *ConflictError the markers are in the files, for the
// lane to resolve; Commit concludes the merge.
func (l Lane) BringIn(ctx context.Context, commit string) error {
	s, err := l.readyWorkTree()
	if err != nil {
		return err
	}
	if _, _, err := s.commit(ctx, "autodev: work that the lane left uncommitted"); err != nil {
		return err
	}
	return s.bringIn(ctx, commit, "Merge branch '"+l.target.Branch+"' into "+l.Branch)
}

func (s workTree) bringIn(ctx context.Context, commit, message string) error {
	incoming, err := s.git.DiffSince(ctx, "HEAD", commit)
	if err != nil {
		return err
	}
	var merged, conflicted []string
	for _, edit := range incoming {
		switch {
		case edit.To.IsLink() && s.git.In(edit.Path).IsCheckout():
			err = within(edit.Path, s.submodule(ctx, edit.Path).follow(ctx, edit, message))
			if conflict, ok := errors.AsType[*ConflictError](err); ok {
				conflicted, err = append(conflicted, conflict.Paths...), nil
			}
			merged = append(merged, edit.Path)
		case !edit.To.IsLink() && s.local.has(s.git.Dir, edit.Path): // it would be in the way
			err = os.RemoveAll(filepath.Join(s.git.Dir, edit.Path))
		}
		if err != nil {
			return err
		}
	}
	err = mergeOrExplain(ctx, s.git, commit, "-m", message)
	if conflict, ok := errors.AsType[*ConflictError](err); ok {
		conflict.Paths = append(slices.DeleteFunc(conflict.Paths, func(path string) bool { return slices.Contains(merged, path) }), conflicted...)
		if len(conflict.Paths) == 0 { // git stopped only at submodules, which are merged already
			_, _, err = s.commit(ctx, message)
		}
	}
	return err
}

// follow gives a submodule the commit that the target has moved it to. Git's
// merge would leave it behind, and the next commit would then undo that move.
func (s workTree) follow(ctx context.Context, moved gitcli.Difference, message string) error {
	if err := s.git.Obtain(ctx, moved.To.Hash, s.user); err != nil {
		return err
	}
	if s.git.Commit(ctx, "HEAD") == moved.From.Hash {
		_, err := s.git.MoveTo(ctx, moved.To.Hash)
		return err
	}
	return s.bringIn(ctx, moved.To.Hash, message)
}
