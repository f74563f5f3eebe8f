package gitcli

import (
	"errors"
	"slices"
)

// Direct does for one checkout, from its repository's files, what would take a run of git.
// It fails wherever its answer might differ from git's, and git is then run after all.
type Direct interface {
	Path(name string) (string, error)
	Links() ([]string, error)
	Resolve(name string) (string, error)
	Branch() (string, error)
	// Object gives the content of a commit or a blob.
	Object(hash string, maxBytes int) (string, error)
	IsAncestor(commit, descendant string) (bool, error)
	MergeBase(one, other string) (string, error)
	// Line lists the commits that tip has and base lacks, newest first. It fails if one is a merge.
	Line(base, tip string) ([]string, error)
	Diff(from, to string) ([]Difference, error)
	// DiffEach is the Diff from each commit's parent. It fails unless each has just one.
	DiffEach(commits []string) ([]Difference, error)
	// TreeWith stores the tree of a commit with some paths as they are on disk.
	TreeWith(commit string, paths []string) (string, error)
	// Merge stores the tree of a merge in which no file was changed by both.
	Merge(ours, theirs string) (tree string, err error)
	// Commit takes its author from env, as git would.
	Commit(env []string, tree, message string, parents []string) (string, error)
}

// ErrNeedsGit is how a Direct fails when nothing is wrong.
var ErrNeedsGit = errors.New("only the git program can tell")

// directly tries g's Direct, and reports whether that gave the answer.
func directly[T any](g Git, ask func(Direct) (T, error)) (answer T, ok bool) {
	if g.Direct == nil || len(g.Config) > 0 || slices.ContainsFunc(g.Env, redirectsGit) {
		return answer, false
	}
	checkout, err := g.Direct(g.Dir)
	if err == nil {
		answer, err = ask(checkout)
	}
	return answer, err == nil
}
