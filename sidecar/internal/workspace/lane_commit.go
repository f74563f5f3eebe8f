package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
)

// source has no local files if the workspace has no record: every file then counts as work.
func (w Workspace) source() source {
	r, _ := readRecord(w.Path)
	home := git{dir: cmp.Or(r.From, w.target.git.dir)}
	return source{git: w.git, home: home, known: heads + w.target.Branch, local: r.Local, options: w.target.options}
}

// readySource refuses a lane that is not ready to work in.
func (l Lane) readySource() (source, error) {
	_, err := l.localFiles()
	return l.source(), err
}

// Commit commits what the lane left, concluding a merge if there is one, and
// returns the branch's tip. It lists the files that it left out, as a baseline
// would. The lane can mend a *ConflictError, an *InnerError or a *repo.UnfinishedError.
func (l Lane) Commit(ctx context.Context, message string) (commit string, leftOut []protocol.LeftOut, err error) {
	s, err := l.readySource()
	if err != nil {
		return "", nil, err
	}
	return s.commit(ctx, message)
}

func (s source) commit(ctx context.Context, message string) (commit string, leftOut []protocol.LeftOut, err error) {
	if leftOut, err = s.commitSubmodules(ctx, message); err != nil {
		return "", nil, err
	}
	w, err := s.work(ctx)
	switch {
	case err != nil:
		return "", nil, err
	case len(w.conflicted) > 0:
		return "", nil, &ConflictError{Paths: w.conflicted, Evidence: "They still hold conflict markers."}
	case !slices.Contains([]string{"", "merge", "conflict resolution"}, w.operation):
		return "", nil, &repo.UnfinishedError{Operation: w.operation}
	case len(w.nested) > 0:
		return "", nil, &InnerError{w.nested[0], notSubmodule}
	}
	if w.parents, err = s.deliverLinks(ctx, w); err != nil {
		return "", nil, err
	}
	commit = w.parents[0]
	if s.git.treeOf(ctx, commit) != w.tree || len(w.parents) > 1 {
		if commit, err = s.git.commitTree(ctx, w.tree, message, w.parents...); err != nil {
			return "", nil, err
		}
	}
	// An agent may have changed branch, so this moves whichever it is on.
	return commit, append(leftOut, w.leftOut...), s.git.finish(ctx, "reset", "--quiet", "--mixed", commit, "--")
}

// commitSubmodules commits what was left in each submodule that has changed.
func (s source) commitSubmodules(ctx context.Context, message string) (leftOut []protocol.LeftOut, err error) {
	links, err := s.git.links(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := s.git.status(ctx)
	if err != nil {
		return nil, err
	}
	for _, path := range links {
		changed := slices.ContainsFunc(changes, func(c change) bool { return c.path == path || c.within == path })
		if s.git.in(path).holdsStrayFiles() {
			return nil, &InnerError{path, strayFiles}
		} else if !changed || !s.git.in(path).isCheckout() {
			continue
		}
		_, inside, err := s.submodule(ctx, path).commit(ctx, message)
		if err != nil {
			return nil, within(path, err)
		}
		for _, file := range inside {
			leftOut = append(leftOut, protocol.LeftOut{Path: path + "/" + file.Path, Why: file.Why})
		}
	}
	return leftOut, nil
}

// BringIn commits what the lane left and merges commit, as a rule the target's
// tip, into it. After a *ConflictError the markers are in the files, for the
// lane to resolve; Commit concludes the merge.
func (l Lane) BringIn(ctx context.Context, commit string) error {
	s, err := l.readySource()
	if err != nil {
		return err
	}
	if _, _, err := s.commit(ctx, "autodev: work that the lane left uncommitted"); err != nil {
		return err
	}
	return s.bringIn(ctx, commit, "Merge branch '"+l.target.Branch+"' into "+l.Branch)
}

func (s source) bringIn(ctx context.Context, commit, message string) error {
	incoming, err := s.git.edits(ctx, "--merge-base", "HEAD", commit)
	if err != nil {
		return err
	}
	var merged, conflicted []string
	for _, edit := range incoming {
		switch {
		case edit.isLink && s.git.in(edit.path).isCheckout():
			err = within(edit.path, s.submodule(ctx, edit.path).follow(ctx, edit, message))
			if conflict, ok := errors.AsType[*ConflictError](err); ok {
				conflicted, err = append(conflicted, conflict.Paths...), nil
			}
			merged = append(merged, edit.path)
		case !edit.isLink && s.local.has(s.git.dir, edit.path): // it would be in the way
			err = os.RemoveAll(filepath.Join(s.git.dir, edit.path))
		}
		if err != nil {
			return err
		}
	}
	err = s.git.mergeOrExplain(ctx, commit, "-m", message)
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
func (s source) follow(ctx context.Context, moved edit, message string) error {
	if err := s.git.obtain(ctx, moved.new, s.home); err != nil {
		return err
	}
	if s.git.resolve(ctx, "HEAD") == moved.old {
		_, err := s.git.moveTo(ctx, moved.new)
		return err
	}
	return s.bringIn(ctx, moved.new, message)
}
