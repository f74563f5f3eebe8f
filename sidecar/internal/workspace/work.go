package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
)

// source is a checkout that agents work in: a lane, a run's worktree, or a submodule of either.
type source struct {
	// git is at its top, and home at the top of the user's checkout, whose submodules keep the commits made in its own.
	git, home git
	// known names a commit whose history is not this checkout's work.
	known   string
	local   localFiles
	options repo.Options
}

// submodule is the source at a path of s, whose work is for home's clone of it.
func (s source) submodule(ctx context.Context, path string) source {
	inner := source{git: s.git.in(path).committer(ctx), home: s.home.in(path), known: "HEAD", local: localFiles{}, options: s.options}
	if known, _ := s.git.run(ctx, "rev-parse", "--quiet", "--verify", s.known+":"+path); known != "" && inner.git.resolve(ctx, known) != "" {
		inner.known = known
	}
	for name, was := range s.local {
		if name, ok := strings.CutPrefix(name, path+"/"); ok {
			inner.local[name] = was
		}
	}
	return inner
}

// change is something uncommitted.
type change struct {
	repo.StatusLine
	// path starts at the top of the outer checkout. within is the submodule that holds it, if one does.
	path, within string
}

// status lists what is uncommitted, file by file inside submodules too.
func (g git) status(ctx context.Context) (changes []change, err error) {
	_, lines, err := repo.Status(ctx, g.dir, "--ignore-submodules=none")
	for _, line := range lines {
		if !line.Link || line.Moved || line.Staged {
			changes = append(changes, change{StatusLine: line, path: line.Path})
		}
		if inner := g.in(line.Path); line.Link && inner.isCheckout() {
			inside, err := inner.status(ctx)
			if err != nil {
				return nil, err
			}
			for _, c := range inside {
				changes = append(changes, change{c.StatusLine, line.Path + "/" + c.path, line.Path})
			}
		}
	}
	return changes, err
}

// isLocal is true of what the set-up made. A submodule's commit is always work.
func (s source) isLocal(c change) bool { return !c.Link && s.local.has(s.git.dir, c.path) }

// work is all that has been done in a source, less its local files.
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
func (s source) work(ctx context.Context) (w work, err error) {
	changes, err := s.git.status(ctx)
	if err != nil {
		return w, err
	}
	checkout, err := openWhole(ctx, s.git.dir, s.options)
	if err != nil {
		return w, err
	}
	defer checkout.Close()
	w.operation = checkout.Unfinished()
	if w.parents = []string{s.git.resolve(ctx, "HEAD")}; w.operation == "merge" {
		w.parents = append(w.parents, s.git.resolve(ctx, "MERGE_HEAD"))
	}
	var pending repo.Pending
	if slices.ContainsFunc(changes, func(c change) bool { return c.Untracked && !s.isLocal(c) }) {
		if pending, err = checkout.Pending(ctx); err != nil {
			return w, err
		}
	}
	var add, unstage []string
	for _, c := range changes {
		skipped := slices.IndexFunc(pending.LeftOut, func(out protocol.LeftOut) bool { return strings.HasPrefix(c.path+"/", out.Path+"/") })
		switch {
		case c.within != "":
		case s.isLocal(c):
			if c.Staged {
				unstage = append(unstage, c.path)
			}
		case strings.HasSuffix(c.path, "/"):
			w.nested = append(w.nested, strings.TrimSuffix(c.path, "/"))
		case c.Untracked && skipped >= 0:
			w.leftOut = append(w.leftOut, protocol.LeftOut{Path: c.path, Why: pending.LeftOut[skipped].Why})
		default:
			if c.Untracked || c.Unstaged {
				add = append(add, c.path)
			}
			if len(w.parents) > 1 && s.holdsMarkers(c, w.parents[1]) {
				w.conflicted = append(w.conflicted, c.path)
			}
		}
	}
	if w.base, err = s.git.run(ctx, append([]string{"merge-base", s.known}, w.parents...)...); err != nil {
		w.base = w.parents[0] // the two have no history in common
	}
	leaked, err := s.leaks(ctx, w)
	if err != nil {
		return w, err
	}
	if len(leaked) > 0 {
		w.parents = []string{w.base} // its commits become one, without them
	}
	w.tree, err = s.stage(ctx, add, append(unstage, leaked...), w.base)
	return w, err
}

func (s source) holdsMarkers(c change, merging string) bool {
	marker := "\n>>>>>>> "
	if !c.Unmerged {
		marker += merging
	}
	content, _ := os.ReadFile(filepath.Join(s.git.dir, c.path))
	return bytes.Contains(content, []byte(marker))
}

// leaks lists the local files that the work's own commits touch.
func (s source) leaks(ctx context.Context, w work) (leaked []string, err error) {
	edits, err := s.git.history(ctx, w.base, w.parents...)
	for _, edit := range edits {
		if !edit.isLink && s.local.has(s.git.dir, edit.path) {
			leaked = append(leaked, edit.path)
		}
	}
	return leaked, err
}

// stage returns the index's tree with add as on disk, and undo as in base.
func (s source) stage(ctx context.Context, add, undo []string, base string) (string, error) {
	g, discard, err := s.git.withIndexCopy(ctx)
	if err != nil {
		return "", err
	}
	defer discard()
	if err := errors.Join(g.stage(ctx, add), g.resetPaths(ctx, base, undo)); err != nil {
		return "", fmt.Errorf("stage the work in %s: %w", g.dir, err)
	}
	return g.run(ctx, "write-tree")
}
