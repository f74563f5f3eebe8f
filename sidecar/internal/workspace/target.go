package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/direct"
	"autodev/sidecar/internal/repo/gitcli"
)

// Target is the branch that lanes start from and land on, and the checkout
// that has it. It is safe for concurrent use; one Lane is not.
type Target struct {
	Branch string

	dir, prefix string
	git         gitcli.Git
	options     repo.Options
	// worktrees is for lockWorktrees.
	worktrees sync.RWMutex
	// identity is the environment that a commit needs. Asking takes two runs of git, so it is asked once.
	identity func() []string
}

// OpenTarget opens the repository of the project's folder dir. An empty branch
// means the one that is checked out there.
func OpenTarget(ctx context.Context, dir, branch string, options repo.Options) (*Target, error) {
	top, err := gitcli.Top(ctx, dir)
	if err != nil {
		return nil, err
	}
	t := &Target{Branch: branch, dir: dir, git: direct.For(top), options: options}
	t.identity = sync.OnceValue(func() []string { return top.WithIdentity(context.WithoutCancel(ctx)).Env })
	if t.prefix, err = (gitcli.Git{Dir: dir}).Run(ctx, "rev-parse", "--show-prefix"); err != nil {
		return nil, err
	}
	if branch == "" {
		if t.Branch, _ = top.Branch(ctx); t.Branch == "" {
			return nil, fmt.Errorf("%s is on no branch, so lanes have nowhere to land; `git switch -c NAME` makes one", dir)
		}
	}
	return t, nil
}

// Git is git at the top of the target's checkout.
func (t *Target) Git() gitcli.Git { return t.git }

// Folder is the project's place in the repository: empty at its top, else ending in a slash.
func (t *Target) Folder() string { return t.prefix }

// Fetch brings a commit from the remote into this clone, and moves no ref.
func (t *Target) Fetch(ctx context.Context, commit string) error {
	defer t.lockWorktrees(true)()
	return t.git.Fetch(ctx, gitcli.Origin, commit)
}

func (t *Target) isCheckedOut(ctx context.Context) bool {
	branch, _ := t.git.Branch(ctx) // if git fails, so does the command that follows
	return branch == t.Branch
}

// Tip is the target's commit.
func (t *Target) Tip(ctx context.Context) (string, error) {
	tip, err := t.git.Resolve(ctx, gitcli.Heads+t.Branch)
	if err == nil && tip == "" {
		err = fmt.Errorf("the branch %s has no commit for lanes to start from; `git commit --allow-empty -m Start` makes one", t.Branch)
	}
	return tip, err
}

// Has reports whether commit has landed. One that this clone lacks has not.
func (t *Target) Has(ctx context.Context, commit string) (bool, error) {
	landed, err := t.IsAncestor(ctx, commit, gitcli.Heads+t.Branch)
	if err != nil && t.git.Commit(ctx, commit) == "" {
		return false, ctx.Err()
	}
	return landed, err
}

// HasSubmodules reports whether commit names any.
func (t *Target) HasSubmodules(ctx context.Context, commit string) bool {
	file, _ := t.git.Resolve(ctx, commit+":.gitmodules") // if git fails, so does the command that follows
	return file != ""
}

// IsAncestor reports whether descendant is, or reaches, ancestor.
func (t *Target) IsAncestor(ctx context.Context, ancestor, descendant string) (bool, error) {
	return t.git.IsAncestor(ctx, ancestor, descendant)
}

// ChangedPaths lists what commit changed since it left base's history, with
// both names of a file that moved. Paths start at the project's folder.
func (t *Target) ChangedPaths(ctx context.Context, base, commit string) ([]string, error) {
	paths, err := t.git.ChangedPaths(ctx, base, commit)
	for i, path := range paths {
		relative, _ := filepath.Rel(filepath.Clean(t.prefix), path) // both start at the top
		paths[i] = filepath.ToSlash(relative)
	}
	return paths, err
}

// CommitPending makes a baseline in the target's checkout, which must not be the user's.
func (t *Target) CommitPending(ctx context.Context) error {
	checkout, err := openWhole(ctx, t.git.Dir, t.options)
	if err != nil {
		return err
	}
	defer checkout.Close()
	_, err = checkout.Baseline(ctx)
	return err
}

// lockWorktrees is held to add or remove a worktree, and shared to fetch: both trip over a worktree that is half made.
func (t *Target) lockWorktrees(shared bool) (unlock func()) {
	var here sync.Locker = &t.worktrees
	if shared {
		here = t.worktrees.RLocker()
	}
	here.Lock()
	unlockOthers := lockOtherRuns(t.options.Store, shared)
	return func() {
		unlockOthers()
		here.Unlock()
	}
}

// lockOtherRuns is the part of lockWorktrees that other processes see: a file beside the project's private store.
func lockOtherRuns(store string, shared bool) (unlock func()) {
	file := flock.New(filepath.Join(filepath.Dir(store), "worktrees.lock"))
	lock := file.Lock
	if shared {
		lock = file.RLock
	}
	if store != "" {
		_ = lock() // Without it, git says what it tripped over.
	}
	return func() { _ = file.Close() }
}
