package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"autodev/sidecar/internal/journal"
)

// In the run's folder, worktreeFile is archived with its run, while worktreesDir
// stays. In that, ownerFile leads back to the project.
const (
	worktreeFile = "checkout.json"
	worktreesDir = "worktrees"
	ownerFile    = "project.json"
)

// Worktree records the git worktree that a run works in, in place of Root.
type Worktree struct {
	// Name is its folder among the project's worktrees, and the end of its branch's name.
	Name string `json:"name"`
	// Prefix is the project's folder within the repository, slash-separated.
	Prefix string `json:"prefix"`
	// Seed is the commit that it began at: the user's files as they were then.
	Seed string `json:"seed"`
	// Ready is false until every file is in place.
	Ready bool `json:"ready"`
	// Merged is the last post whose work the user has merged.
	Merged int64 `json:"merged,omitzero"`
}

// Branch is the branch that the worktree was made on.
func (w Worktree) Branch() string { return "autodev/" + w.Name }

// Checkout is the project's folder in the checkout that the run works in: its
// worktree if it has one, else Root. Agents, checks and git all work there.
// .autodev/ is read from Root either way.
func (p Project) Checkout() (string, error) {
	w, err := p.Worktree()
	if err != nil {
		return "", err
	}
	if w == nil {
		return p.Root, nil
	}
	if !p.HasFiles(*w) {
		return "", fmt.Errorf("the run's worktree %s is missing; `autodev start` makes it again from the branch %s, and `autodev new-run` gives it up",
			p.WorktreePath(*w), w.Branch())
	}
	return filepath.Join(p.WorktreePath(*w), filepath.FromSlash(w.Prefix)), nil
}

// ReadDirs are the folders outside checkout that its agents must be able to read.
func (p Project) ReadDirs(checkout string) []string {
	if checkout == p.Root {
		return []string{p.ChecksDir(), p.memoryCopyDir()}
	}
	return []string{p.ChecksDir(), p.memoryCopyDir(), p.userPath("")}
}

// Worktree is nil for a run that works in Root.
func (p Project) Worktree() (*Worktree, error) {
	w, err := load[*Worktree](p.worktreeRecordPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return w, err
}

// SetWorktree records the run's worktree. The caller holds the run's lock.
func (p Project) SetWorktree(w Worktree) error {
	dir := p.WorktreesDir()
	if err := journal.MkdirAll(dir); err != nil {
		return err
	}
	if err := store(filepath.Join(dir, ownerFile), p.Root); err != nil {
		return err
	}
	return store(p.worktreeRecordPath(), w)
}

// ArchivedWorktree finds the worktree that an archived run had on branch.
func (p Project) ArchivedWorktree(branch string) (Worktree, error) {
	runs, _ := os.ReadDir(p.ArchiveDir("")) // there may be none
	for _, run := range runs {
		if w, err := load[Worktree](filepath.Join(p.ArchiveDir(run.Name()), worktreeFile)); err == nil && w.Branch() == branch {
			return w, nil
		}
	}
	return Worktree{}, fmt.Errorf("no run of this project had the branch %q; `git branch --list \"autodev/*\"` shows theirs", branch)
}

// ownerOfWorktree is the Root of the project whose worktree dir is in, if it is in one.
func ownerOfWorktree(dir, home string) (root string, found bool) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == worktreesDir && samePlace(filepath.Dir(filepath.Dir(dir)), home) {
			root, err := load[string](filepath.Join(dir, ownerFile))
			return root, err == nil
		}
	}
	return "", false
}

// HasFiles reports whether w was made in full, and is still there.
func (p Project) HasFiles(w Worktree) bool {
	return w.Ready && exists(filepath.Join(p.WorktreePath(w), ".git"))
}

// WorktreePath is the top folder of w. Agents and git report real paths, so this is one too.
func (p Project) WorktreePath(w Worktree) string {
	dir, err := filepath.EvalSymlinks(p.Dir)
	if err != nil {
		dir = p.Dir
	}
	return filepath.Join(dir, worktreesDir, w.Name)
}

func (p Project) worktreeRecordPath() string { return filepath.Join(p.Dir, worktreeFile) }

// WorktreesDir holds the worktrees of this run and of archived ones.
func (p Project) WorktreesDir() string { return filepath.Join(p.Dir, worktreesDir) }
