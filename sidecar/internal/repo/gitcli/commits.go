package gitcli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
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
	if hash, ok := directly(g, func(d Direct) (string, error) { return d.Resolve(name) }); ok {
		return hash, nil
	}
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
	tree, err := g.Resolve(ctx, commit+"^{tree}")
	if err == nil && tree == "" {
		err = fmt.Errorf("git has no commit %s", commit)
	}
	return tree, err
}

// Branch is "" when HEAD is detached.
func (g Git) Branch(ctx context.Context) (string, error) {
	if branch, ok := directly(g, Direct.Branch); ok {
		return branch, nil
	}
	ref, err := g.Ask(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, Heads), err
}

// MergeBase gives the best commit that one has in common with a merge of the others, or "" if there is none.
func (g Git) MergeBase(ctx context.Context, one string, others ...string) (string, error) {
	if len(others) == 1 {
		if base, ok := directly(g, func(d Direct) (string, error) { return d.MergeBase(one, others[0]) }); ok {
			return base, nil
		}
	}
	return g.Ask(ctx, append([]string{"merge-base", "--end-of-options", one}, others...)...)
}

// IsAncestor reports whether descendant is commit, or has it in its history.
func (g Git) IsAncestor(ctx context.Context, commit, descendant string) (bool, error) {
	if is, ok := directly(g, func(d Direct) (bool, error) { return d.IsAncestor(commit, descendant) }); ok {
		return is, nil
	}
	err := g.Do(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, descendant)
	if failed, ok := errors.AsType[*Error](err); ok && failed.Code == 1 {
		return false, nil
	}
	return err == nil, err
}

// Reaches reports whether descendant is known to be commit, or to have it in its history.
func (g Git) Reaches(ctx context.Context, descendant, commit string) bool {
	is, _ := g.IsAncestor(ctx, commit, descendant)
	return is
}

// Line lists the commits that the tips have and base lacks, newest first, if that takes no run of git.
func (g Git) Line(base string, tips []string) (commits []string, ok bool) {
	if len(tips) != 1 {
		return nil, false
	}
	return directly(g, func(d Direct) ([]string, error) { return d.Line(base, tips[0]) })
}

// Path is where git keeps one of its files.
func (g Git) Path(ctx context.Context, name string) (string, error) {
	if path, ok := directly(g, func(d Direct) (string, error) { return d.Path(name) }); ok {
		return path, nil
	}
	path, err := g.Run(ctx, "rev-parse", "--git-path", name)
	return disk.RelativeTo(g.Dir, path), err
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
	message = strings.TrimSpace(message) + "\n"
	parents = slices.DeleteFunc(slices.Clone(parents), func(parent string) bool { return parent == "" })
	env := append(os.Environ(), g.Env...)
	if commit, ok := directly(g, func(d Direct) (string, error) { return d.Commit(env, tree, message, parents) }); ok {
		return commit, nil
	}
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return g.Reading(message).Run(ctx, args...)
}

// WorktreeEntry is git's own folder for the worktree at path, which may be gone; "" if it has none.
func (g Git) WorktreeEntry(ctx context.Context, path string) (string, error) {
	folder, err := g.Path(ctx, "worktrees")
	for _, entry := range disk.Names(folder) {
		if !strings.HasPrefix(entry, filepath.Base(path)) { // git adds a number if the name is taken
			continue
		}
		own := filepath.Join(folder, entry)
		recorded, _ := disk.ReadText(filepath.Join(own, "gitdir"))
		if isSamePlace(disk.RelativeTo(own, filepath.Dir(strings.TrimSpace(recorded))), path) {
			return own, err
		}
	}
	return "", err
}

// isSamePlace compares two absolute paths, of which any part may be gone.
func isSamePlace(one, other string) bool {
	if filepath.Base(one) != filepath.Base(other) {
		return false
	}
	one, other = filepath.Dir(one), filepath.Dir(other)
	a, errA := os.Stat(one)
	b, errB := os.Stat(other)
	if errA != nil && errB != nil && one != filepath.Dir(one) {
		return isSamePlace(one, other)
	}
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// Fetch asks for no password, and writes no ref that refspec does not name.
func (g Git) Fetch(ctx context.Context, from, refspec string) error {
	return g.With("GIT_TERMINAL_PROMPT=0").Do(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", from, refspec)
}

// Detach checks out commit on no branch, and drops every uncommitted edit.
func (g Git) Detach(ctx context.Context, commit string) error {
	return g.Do(ctx, "checkout", "--quiet", "--force", "--detach", commit)
}
