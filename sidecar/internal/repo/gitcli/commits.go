package gitcli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Heads begins the ref of every branch.
const Heads = "refs/heads/"

// AutoDev's own identity in commits.
const (
	OwnName  = "AutoDev"
	OwnEmail = "autodev@localhost"
)

// Top is git at the top of the checkout that dir is in.
func Top(ctx context.Context, dir string) (Git, error) {
	top, err := Git{Dir: dir}.Run(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return Git{}, fmt.Errorf("a worktree needs a git repository, which `git init` makes: %w", err)
	}
	return Git{Dir: filepath.FromSlash(top)}, nil
}

// Resolve gives the hash of an object, or "" for a name that leads to none.
func (g Git) Resolve(ctx context.Context, name string) (string, error) {
	return g.Ask(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name)
}

// Commit gives the hash of a commit, or "" if git finds none.
func (g Git) Commit(ctx context.Context, name string) string {
	commit, _ := g.Resolve(ctx, name+"^{commit}")
	return commit
}

// Tree gives the hash of a commit's tree. That of "", the time before the first commit, is empty.
func (g Git) Tree(ctx context.Context, commit string) (string, error) {
	if commit == "" {
		return g.Run(ctx, "mktree")
	}
	return g.Run(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

// Branch is "" when HEAD is detached.
func (g Git) Branch(ctx context.Context) (string, error) {
	ref, err := g.Ask(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, Heads), err
}

// Reaches reports whether descendant is known to be commit, or to have it in its history.
func (g Git) Reaches(ctx context.Context, descendant, commit string) bool {
	return g.Do(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, descendant) == nil
}

// Path is where git keeps one of its files.
func (g Git) Path(ctx context.Context, name string) (string, error) {
	path, err := g.Run(ctx, "rev-parse", "--git-path", name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(g.Dir, path)
	}
	return path, err
}

// WithIdentity is g with AutoDev's identity, if the user has set none.
func (g Git) WithIdentity(ctx context.Context) Git {
	if g.Do(ctx, "var", "GIT_COMMITTER_IDENT") != nil || g.Do(ctx, "var", "GIT_AUTHOR_IDENT") != nil {
		return g.As("AUTHOR", OwnName, OwnEmail).As("COMMITTER", OwnName, OwnEmail)
	}
	return g
}

// As names the "AUTHOR" or the "COMMITTER" of the commits that g makes.
func (g Git) As(role, name, email string) Git {
	return g.With("GIT_"+role+"_NAME="+name, "GIT_"+role+"_EMAIL="+email)
}

// CommitTree passes over a parent that is "", as HEAD is before the first commit.
func (g Git) CommitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return g.Reading(strings.TrimSpace(message)+"\n").Run(ctx, args...)
}

// WorktreeEntry is git's own folder for the worktree at path, which may be gone; "" if it has none.
func (g Git) WorktreeEntry(ctx context.Context, path string) (string, error) {
	folder, err := g.Path(ctx, "worktrees")
	parent, _ := filepath.EvalSymlinks(filepath.Dir(path)) // git records the real path
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		recorded, _ := os.ReadFile(filepath.Join(folder, entry.Name(), "gitdir"))
		if filepath.Dir(strings.TrimSpace(string(recorded))) == filepath.Join(parent, filepath.Base(path)) {
			return filepath.Join(folder, entry.Name()), err
		}
	}
	return "", err
}

// Fetch asks for no password, and writes no ref that refspec does not name.
func (g Git) Fetch(ctx context.Context, from, refspec string) error {
	return g.With("GIT_TERMINAL_PROMPT=0").Do(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", from, refspec)
}

// Detach checks out commit on no branch, and drops every uncommitted edit.
func (g Git) Detach(ctx context.Context, commit string) error {
	return g.Do(ctx, "checkout", "--quiet", "--force", "--detach", commit)
}
