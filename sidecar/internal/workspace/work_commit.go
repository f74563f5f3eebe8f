package workspace

import (
	"cmp"
	"context"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/gitcli"
)

// workTree has no local files if the workspace has no record: every file then counts as work.
func (w Workspace) workTree() workTree {
	r, _ := readRecord(w.Path)
	user := gitcli.Git{Dir: cmp.Or(r.From, w.target.git.Dir), Direct: w.git.Direct}
	return workTree{git: w.git, user: user, base: gitcli.Heads + w.target.Branch, local: r.Local, options: w.target.options}
}

// Commit commits what the lane left, concluding a merge if there is one, and
// returns the branch's tip. It lists the files that it left out, as a baseline
// would. The lane can mend a *ConflictError, an *InnerError or a *repo.UnfinishedError.
func (l Lane) Commit(ctx context.Context, message string) (commit string, leftOut []protocol.LeftOut, err error) {
	s, err := l.readyWorkTree()
	if err != nil {
		return "", nil, err
	}
	return s.commit(ctx, message)
}

func (s workTree) commit(ctx context.Context, message string) (commit string, leftOut []protocol.LeftOut, err error) {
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
	if tree, _ := s.git.Tree(ctx, commit); tree != w.tree || len(w.parents) > 1 {
		if commit, err = s.git.CommitTree(ctx, w.tree, message, w.parents...); err != nil {
			return "", nil, err
		}
	}
	// An agent may have changed branch, so this moves whichever it is on.
	return commit, append(leftOut, w.leftOut...), s.git.Finish(ctx, "reset", "--quiet", "--mixed", commit, "--")
}

// commitSubmodules commits what was left in each submodule that has changed.
func (s workTree) commitSubmodules(ctx context.Context, message string) (leftOut []protocol.LeftOut, err error) {
	links, err := s.git.Links(ctx)
	if err != nil || len(links) == 0 {
		return nil, err
	}
	changes, err := s.git.Uncommitted(ctx)
	if err != nil {
		return nil, err
	}
	for _, path := range links {
		changed := slices.ContainsFunc(changes, func(c gitcli.Change) bool { return c.Path == path || c.Submodule == path })
		if s.git.In(path).HoldsStrayFiles() {
			return nil, &InnerError{path, strayFiles}
		} else if !changed || !s.git.In(path).IsCheckout() {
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
