package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
)

// workTree is a checkout that agents work in: a lane, a run's worktree, or a submodule of either.
type workTree struct {
	// git is at its top, and user at the top of the user's checkout, whose submodules keep the commits made in its own.
	git, user gitcli.Git
	// base names a commit whose history is not this checkout's work.
	base    string
	local   localFiles
	options repo.Options
}

// submodule is the work tree at a path of s, whose work is for the user's clone of it.
func (s workTree) submodule(ctx context.Context, path string) workTree {
	inner := workTree{git: s.git.In(path).WithIdentity(ctx), user: s.user.In(path), base: "HEAD", local: localFiles{}, options: s.options}
	if known, _ := s.git.Run(ctx, "rev-parse", "--quiet", "--verify", s.base+":"+path); known != "" && inner.git.Commit(ctx, known) != "" {
		inner.base = known
	}
	for name, was := range s.local {
		if name, ok := strings.CutPrefix(name, path+"/"); ok {
			inner.local[name] = was
		}
	}
	return inner
}

// isLocal is true of what the set-up made. A submodule's commit is always work.
func (s workTree) isLocal(c gitcli.Change) bool { return !c.Link && s.local.has(s.git.Dir, c.Path) }

// work is all that has been done in a work tree, less its local files.
type work struct {
	tree    string
	parents []string
	// base is the last commit that is not its own.
	base string
	// conflicted are the files that still hold a merge's markers.
	conflicted []string
	// leftOut are the new files that a baseline would leave out, and nested the new repositories.
	leftOut   []protocol.LeftOut
	nested    []string
	operation string
}

// work changes nothing in the checkout, and has of a submodule only the commit that it is at.
func (s workTree) work(ctx context.Context) (w work, err error) {
	changes, err := s.git.Uncommitted(ctx)
	if err != nil {
		return w, err
	}
	checkout, err := openWhole(ctx, s.git.Dir, s.options)
	if err != nil {
		return w, err
	}
	defer checkout.Close()
	w.operation = checkout.Unfinished()
	if w.parents = []string{s.git.Commit(ctx, "HEAD")}; w.operation == "merge" {
		w.parents = append(w.parents, s.git.Commit(ctx, "MERGE_HEAD"))
	}
	var pending repo.Pending
	if slices.ContainsFunc(changes, func(c gitcli.Change) bool { return c.Untracked && !s.isLocal(c) }) {
		if pending, err = checkout.Pending(ctx); err != nil {
			return w, err
		}
	}
	var add, unstage []string
	for _, c := range changes {
		skipped := slices.IndexFunc(pending.LeftOut, func(out protocol.LeftOut) bool { return strings.HasPrefix(c.Path+"/", out.Path+"/") })
		switch {
		case c.Submodule != "":
		case s.isLocal(c):
			if c.Staged {
				unstage = append(unstage, c.Path)
			}
		case strings.HasSuffix(c.Path, "/"):
			w.nested = append(w.nested, strings.TrimSuffix(c.Path, "/"))
		case c.Untracked && skipped >= 0:
			w.leftOut = append(w.leftOut, protocol.LeftOut{Path: c.Path, Why: pending.LeftOut[skipped].Why})
		default:
			if c.Untracked || c.Unstaged {
				add = append(add, c.Path)
			}
			if len(w.parents) > 1 && s.holdsMarkers(c, w.parents[1]) {
				w.conflicted = append(w.conflicted, c.Path)
			}
		}
	}
	if w.base, _ = s.git.MergeBase(ctx, s.base, w.parents...); w.base == "" {
		w.base = w.parents[0] // the two have no history in common
	}
	leaked, err := s.leaks(ctx, w)
	if err != nil {
		return w, err
	}
	if len(leaked) > 0 {
		w.parents = []string{w.base} // its commits become one, without them
	}
	if isIndexAtHead := !slices.ContainsFunc(changes, func(c gitcli.Change) bool { return c.Staged }); isIndexAtHead && len(leaked) == 0 {
		if tree, ok := s.git.TreeWith(w.parents[0], add); ok {
			w.tree = tree
			return w, nil
		}
	}
	w.tree, err = s.stage(ctx, add, append(unstage, leaked...), w.base)
	return w, err
}

func (s workTree) holdsMarkers(c gitcli.Change, merging string) bool {
	marker := "\n>>>>>>> "
	if !c.Unmerged {
		marker += merging
	}
	content, _, _ := disk.ReadFile(filepath.Join(s.git.Dir, c.Path))
	return bytes.Contains(content, []byte(marker))
}

// leaks lists the local files that the work's own commits touch.
func (s workTree) leaks(ctx context.Context, w work) (leaked []string, err error) {
	edits, err := s.git.History(ctx, w.base, w.parents...)
	for _, edit := range edits {
		if !edit.To.IsLink() && s.local.has(s.git.Dir, edit.Path) {
			leaked = append(leaked, edit.Path)
		}
	}
	return leaked, err
}

// stage returns the index's tree with add as on disk, and undo as in base.
func (s workTree) stage(ctx context.Context, add, undo []string, base string) (string, error) {
	g, err := s.git.CopyIndex(ctx)
	if err != nil {
		return "", err
	}
	defer g.Discard()
	if err := errors.Join(g.Stage(ctx, add), g.ResetPaths(ctx, base, undo)); err != nil {
		return "", fmt.Errorf("stage the work in %s: %w", g.Dir, err)
	}
	return g.Run(ctx, "write-tree")
}
