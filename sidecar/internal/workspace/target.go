package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/words"
)

// Target is the branch that lanes start from and land on, and the checkout
// that has it. It is safe for concurrent use; one Lane is not.
type Target struct {
	Branch string

	dir, prefix string
	git         git
	options     repo.Options
	// worktrees is held to add or remove one, and read-held to fetch: both trip over a worktree that is half made.
	worktrees sync.RWMutex
	// identity is the environment that a commit needs. Asking takes two runs of git, so it is asked once.
	identity func() []string
	// lfsObjects is the folder where Git LFS would keep its own.
	lfsObjects func() string
}

// OpenTarget opens the repository of the project's folder dir. An empty branch
// means the one that is checked out there.
func OpenTarget(ctx context.Context, dir, branch string, options repo.Options) (*Target, error) {
	top, err := topOf(ctx, dir)
	if err != nil {
		return nil, err
	}
	t := &Target{Branch: branch, dir: dir, git: top, options: options}
	t.identity = sync.OnceValue(func() []string { return top.committer(context.WithoutCancel(ctx)).env })
	t.lfsObjects = sync.OnceValue(func() string {
		common, _ := top.run(context.WithoutCancel(ctx), "rev-parse", "--path-format=absolute", "--git-common-dir") // the push says what is wrong
		return filepath.Join(common, "lfs", "objects")
	})
	if t.prefix, err = (git{dir: dir}).run(ctx, "rev-parse", "--show-prefix"); err != nil {
		return nil, err
	}
	if branch == "" {
		if t.Branch = top.branch(ctx); t.Branch == "" {
			return nil, fmt.Errorf("%s is on no branch, so lanes have nowhere to land; `git switch -c NAME` makes one", dir)
		}
	}
	return t, nil
}

// branch is "" when HEAD is detached.
func (g git) branch(ctx context.Context) string {
	ref, _ := g.run(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, heads)
}

// Tip is the target's commit.
func (t *Target) Tip(ctx context.Context) (string, error) {
	tip, err := gitcli.Git{Dir: t.git.dir}.Ask(ctx, "rev-parse", "--quiet", "--verify", heads+t.Branch)
	if err == nil && tip == "" {
		err = fmt.Errorf("the branch %s has no commit for lanes to start from; `git commit --allow-empty -m Start` makes one", t.Branch)
	}
	return tip, err
}

// Has reports whether commit has landed. One that this clone lacks has not.
func (t *Target) Has(ctx context.Context, commit string) (bool, error) {
	landed, err := t.IsAncestor(ctx, commit, heads+t.Branch)
	if err != nil && t.git.resolve(ctx, commit) == "" {
		return false, ctx.Err()
	}
	return landed, err
}

// IsAncestor reports whether descendant is, or reaches, ancestor.
func (t *Target) IsAncestor(ctx context.Context, ancestor, descendant string) (bool, error) {
	err := t.git.do(ctx, "merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant)
	if failed, ok := errors.AsType[*gitcli.Error](err); ok && failed.Code == 1 {
		return false, nil
	}
	return err == nil, err
}

// ChangedPaths lists what commit changed since it left base's history, with
// both names of a file that moved. Paths start at the project's folder.
func (t *Target) ChangedPaths(ctx context.Context, base, commit string) ([]string, error) {
	paths, err := t.git.changedPaths(ctx, base, commit)
	for i, path := range paths {
		relative, _ := filepath.Rel(filepath.Clean(t.prefix), path) // both start at the top
		paths[i] = filepath.ToSlash(relative)
	}
	return paths, err
}

func (g git) changedPaths(ctx context.Context, base, commit string) ([]string, error) {
	edits, err := g.edits(ctx, "--merge-base", "--end-of-options", base, commit)
	return pathsOf(edits), err
}

// CommitPending makes a baseline in the target's checkout, which must not be the user's.
func (t *Target) CommitPending(ctx context.Context) error {
	checkout, err := openWhole(ctx, t.git.dir, t.options)
	if err != nil {
		return err
	}
	defer checkout.Close()
	_, err = checkout.Baseline(ctx)
	return err
}

// ErrTargetMoved refuses a commit that lacks some of the target: what would
// land is not what was checked. Merge again.
var ErrTargetMoved = errors.New("the target branch has moved since the merge was built")

// BlockedError is a landing that git refused, as a rule because it would
// overwrite something uncommitted. Nothing has changed.
type BlockedError struct {
	Dir, Reason string
	// InTheWay are the paths that it changes, and that have uncommitted changes.
	InTheWay []string
}

func (e *BlockedError) Error() string {
	if len(e.InTheWay) > 0 {
		return fmt.Sprintf("it would overwrite uncommitted changes to %s in %s; commit them, or move them away", words.Few(e.InTheWay, shownPaths), e.Dir)
	}
	return fmt.Sprintf("the merge cannot land in %s: %s", e.Dir, e.Reason)
}

// Land fast-forwards the target to commit, and does nothing if it has landed.
// What is uncommitted in the checkout stays so, ignored files included.
func (t *Target) Land(ctx context.Context, commit string) error {
	if ahead, err := t.IsAncestor(ctx, heads+t.Branch, commit); err != nil {
		return err
	} else if !ahead {
		if landed, err := t.Has(ctx, commit); err != nil || landed {
			return err
		}
		return ErrTargetMoved
	}
	var err error
	if t.git.branch(ctx) == t.Branch {
		undo, blocked := t.git.moveSubmodules(ctx, "HEAD", commit)
		if blocked != nil {
			return &BlockedError{Dir: t.git.dir, Reason: blocked.Error()}
		}
		if err = t.git.merge(ctx, "--ff-only", "--no-overwrite-ignore", commit); err != nil {
			undo()
		}
	} else {
		// Unlike update-ref, fetch refuses a branch that is checked out elsewhere.
		t.worktrees.RLock()
		defer t.worktrees.RUnlock()
		err = t.git.finish(ctx, "fetch", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", ".", commit+":"+heads+t.Branch)
	}
	if failed, ok := errors.AsType[*gitcli.Error](err); ok {
		return &BlockedError{t.git.dir, failed.Output, t.inTheWay(ctx, commit)}
	}
	return err
}

// inTheWay finds nothing if git fails, or has another branch checked out. Its own words then say why.
func (t *Target) inTheWay(ctx context.Context, commit string) (paths []string) {
	if t.git.branch(ctx) != t.Branch {
		return nil
	}
	landing, _ := t.git.changedPaths(ctx, "HEAD", commit)
	slices.Sort(landing)
	uncommitted, _ := t.git.status(ctx)
	for _, change := range uncommitted {
		if _, lands := slices.BinarySearch(landing, change.path); lands {
			paths = append(paths, change.path)
		}
	}
	return paths
}

// TakeIn lands commit. If the target has moved on too, they are first merged in a worktree at path.
func (t *Target) TakeIn(ctx context.Context, commit, path, message string) error {
	if err := t.Land(ctx, commit); !errors.Is(err, ErrTargetMoved) {
		return err
	}
	scratch, err := t.Scratch(ctx, path, heads+t.Branch)
	if err != nil {
		return err
	}
	defer func() { _ = scratch.Discard(ctx) }() // the next one replaces what is left
	merged, err := scratch.Merge(ctx, commit, message)
	if err != nil {
		return err
	}
	return t.Land(ctx, merged)
}
