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

	"autodev/sidecar/internal/repo"
)

// change is a line of `git status`.
type change struct{ code, path string }

func (c change) isUntracked() bool { return c.code == "??" }
func (c change) isStaged() bool    { return !c.isUntracked() && c.code[0] != ' ' }
func (c change) isUnmerged() bool  { return strings.Contains(c.code, "U") || c.code == "AA" }

func (g git) status(ctx context.Context) ([]change, error) {
	lines, err := g.paths(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none")
	var changes []change
	for _, line := range lines {
		changes = append(changes, change{line[:2], line[3:]})
	}
	return changes, err
}

// work is all that a lane has done, less its local files.
type work struct {
	tree    string
	parents []string
	// conflicted are the files that still hold a merge's markers.
	conflicted []string
	// leftOut are the new files that look like secrets, are too large, or are repositories.
	leftOut   []string
	operation string
}

// Commit commits what the lane left, concluding a merge if there is one, and
// returns the branch's tip. It lists the files that it left out, as a baseline
// would. If markers of a conflict remain, the error is a *ConflictError.
func (l Lane) Commit(ctx context.Context, message string) (commit string, leftOut []string, err error) {
	w, err := l.work(ctx)
	switch {
	case err != nil:
		return "", nil, err
	case len(w.conflicted) > 0:
		return "", nil, &ConflictError{Paths: w.conflicted, Evidence: "They still hold conflict markers."}
	case !slices.Contains([]string{"", "merge", "conflict resolution"}, w.operation):
		return "", nil, &repo.UnfinishedError{Operation: w.operation}
	}
	commit = w.parents[0]
	if tree, _ := l.git.run(ctx, "rev-parse", commit+"^{tree}"); tree != w.tree || len(w.parents) > 1 {
		if commit, err = l.git.commitTree(ctx, w.tree, message, w.parents...); err != nil {
			return "", nil, err
		}
	}
	// An agent may have changed branch, so this moves whichever it is on.
	return commit, w.leftOut, l.git.finish(ctx, "reset", "--quiet", "--mixed", commit, "--")
}

func (g git) commitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return g.reading(strings.TrimSpace(message)+"\n").run(ctx, args...)
}

// work changes nothing in the lane: it stages in a copy of the index.
func (l Lane) work(ctx context.Context) (work, error) {
	var w work
	local, err := l.localFiles()
	if err != nil {
		return w, err
	}
	changes, err := l.git.status(ctx)
	if err != nil {
		return w, err
	}
	checkout, err := openWhole(ctx, l.Path, l.target.options)
	if err != nil {
		return w, err
	}
	defer checkout.Close()
	w.operation = checkout.Unfinished()
	if w.parents = []string{l.git.resolve(ctx, "HEAD")}; w.operation == "merge" {
		w.parents = append(w.parents, l.git.resolve(ctx, "MERGE_HEAD"))
	}
	var add, unstage []string
	for _, c := range changes {
		switch {
		case local.has(l.Path, c.path):
			if c.isStaged() {
				unstage = append(unstage, c.path)
			}
		case c.isUntracked() && l.leavesOut(checkout, c.path):
			w.leftOut = append(w.leftOut, c.path)
		default:
			add = append(add, c.path)
			if len(w.parents) > 1 && l.holdsMarkers(c, w.parents[1]) {
				w.conflicted = append(w.conflicted, c.path)
			}
		}
	}
	base, leaked, err := l.leaks(ctx, local, w.parents)
	if err != nil {
		return w, err
	}
	if len(leaked) > 0 {
		w.parents = []string{base} // the lane's commits become one, without them
	}
	w.tree, err = l.stage(ctx, add, append(unstage, leaked...), base)
	return w, err
}

func (l Lane) leavesOut(checkout *repo.Repo, path string) bool {
	info, err := os.Lstat(filepath.Join(l.Path, path))
	return err == nil && (info.IsDir() || checkout.LeavesOut(path, info.Size()))
}

func (l Lane) holdsMarkers(c change, merging string) bool {
	marker := "\n>>>>>>> "
	if !c.isUnmerged() {
		marker += merging
	}
	content, _ := os.ReadFile(filepath.Join(l.Path, c.path))
	return bytes.Contains(content, []byte(marker))
}

// leaks lists the local files that the lane's own commits touch, and gives the
// last commit that the lane shares with the target.
func (l Lane) leaks(ctx context.Context, local localFiles, tips []string) (base string, leaked []string, err error) {
	if len(local) == 0 {
		return "", nil, nil
	}
	if base, err = l.git.run(ctx, append([]string{"merge-base", heads + l.target.Branch}, tips...)...); err != nil {
		return "", nil, err
	}
	commits, err := l.git.run(ctx, append([]string{"rev-list", "^" + base}, tips...)...)
	if err != nil || commits == "" {
		return base, nil, err
	}
	touched, err := l.git.reading(commits+"\n").paths(ctx, "diff-tree", "--stdin", "-r", "-c", "-z", "--name-only", "--no-commit-id")
	return base, slices.DeleteFunc(touched, func(path string) bool { return !local.has(l.Path, path) }), err
}

// stage returns the index's tree with add as on disk, and undo as in base.
func (l Lane) stage(ctx context.Context, add, undo []string, base string) (string, error) {
	scratch, err := os.MkdirTemp(filepath.Dir(l.Path), ".staging")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	index := filepath.Join(scratch, "index")
	if err := copyIndex(ctx, l.git, index); err != nil {
		return "", fmt.Errorf("copy git's index: %w", err)
	}
	g := git{dir: l.Path, env: []string{"GIT_INDEX_FILE=" + index, "GIT_LITERAL_PATHSPECS=1"}}
	if len(add) > 0 {
		err = g.reading(strings.Join(add, "\x00")+"\x00").do(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	}
	if len(undo) > 0 {
		err = errors.Join(err, g.reading(strings.Join(undo, "\x00")).do(ctx, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", base))
	}
	if err != nil {
		return "", err
	}
	return g.run(ctx, "write-tree")
}

// BringIn commits what the lane left and merges commit, as a rule the target's
// tip, into it. After a *ConflictError the markers are in the files, for the
// lane to resolve; Commit concludes the merge.
func (l Lane) BringIn(ctx context.Context, commit string) error {
	tip, _, err := l.Commit(ctx, "autodev: work that the lane left uncommitted")
	if err != nil {
		return err
	}
	local, err := l.localFiles()
	if err != nil {
		return err
	}
	incoming, err := l.git.changedPaths(ctx, tip, commit)
	for _, path := range incoming {
		if local.has(l.Path, path) { // it would be in the way
			err = errors.Join(err, os.RemoveAll(filepath.Join(l.Path, path)))
		}
	}
	if err != nil {
		return err
	}
	return l.git.mergeOrExplain(ctx, commit, "-m", "Merge branch '"+l.target.Branch+"' into "+l.Branch)
}
