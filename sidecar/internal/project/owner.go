package project

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/text"
)

// owner says, in a folder of AutoDev's home, which project that folder is for.
type owner struct {
	Root string `json:"root"`
	// Identity outlasts a rename of Root. It is empty where the file system cannot tell.
	Identity string `json:"identity"`
}

func ownerPath(dir string) string { return filepath.Join(dir, "owner.json") }

// ownerOf is zero for a folder in which no run has been started.
func ownerOf(dir string) owner {
	found, _ := journal.Load[owner](ownerPath(dir))
	return found
}

// folderFor finds a project's folder in home. That is named after the project's
// path, but stays the project's when it is renamed, so that a live run is always found.
func folderFor(root, home string) string {
	named, identity := filepath.Join(home, dirName(root)), identityOf(root)
	if ownerOf(named) == (owner{root, identity}) {
		return named
	}
	found := named
	if other := ownerOf(named).Root; other != "" && other != root { // it went with a project that had this path
		found = filepath.Join(home, dirName(root)+"-"+dirName(identity))
	}
	for _, folder := range disk.Names(home) {
		dir := filepath.Join(home, folder)
		if o := ownerOf(dir); identity != "" && o.Identity == identity {
			return dir
		} else if o.Root == root {
			found = dir
		}
	}
	return found
}

// All lists the projects that have had a run in home.
func All(home string) (all []Project) {
	for _, folder := range disk.Names(home) {
		dir := filepath.Join(home, folder)
		if root := ownerOf(dir).Root; root != "" {
			all = append(all, Project{Root: root, Dir: dir})
		}
	}
	return all
}

// Moved reports whether the project had another path when its folder was last claimed.
func (p Project) Moved() bool {
	was := ownerOf(p.Dir).Root
	return was != "" && !samePlace(was, p.Root)
}

// GoneError is the path of a project that has left it under a live run.
type GoneError string

func (root GoneError) Error() string {
	return "the project's folder is no longer at " + string(root) + "; start the run from where it is now"
}

// CheckInPlace returns a GoneError if the project has had a run, and its folder is missing.
func (p Project) CheckInPlace() error {
	if !disk.Exists(p.Root) && ownerOf(p.Dir).Root != "" {
		return GoneError(p.Root)
	}
	return nil
}

// ClaimDir records that Dir is this project's, wherever the project goes.
func (p Project) ClaimDir() error {
	now := owner{p.Root, identityOf(p.Root)}
	if ownerOf(p.Dir) == now {
		return nil
	}
	if disk.Exists(p.WorktreesDir()) {
		if err := p.MakeWorktreesDir(); err != nil {
			return err
		}
	}
	return journal.Store(ownerPath(p.Dir), now)
}

var unsafeInDirName = text.Pattern(`[^A-Za-z0-9_-]+`)

func dirName(root string) string {
	const maxName = 32
	name := strings.Trim(unsafeInDirName().ReplaceAllString(filepath.Base(root), "-"), "-")
	if name == "" {
		name = "project"
	}
	sum := sha256.Sum256([]byte(root))
	return fmt.Sprintf("%s-%x", name[:min(len(name), maxName)], sum[:6])
}

const (
	worktreesDir = "worktrees"
	// ownerFile, among the worktrees, leads back to the project.
	ownerFile = "project.json"
)

// WorktreesDir holds the worktrees of the project's runs, archived ones too.
func (p Project) WorktreesDir() string { return filepath.Join(p.Dir, worktreesDir) }

// MakeWorktreesDir creates it, with the way back to the project.
func (p Project) MakeWorktreesDir() error {
	if err := journal.MkdirAll(p.WorktreesDir()); err != nil {
		return err
	}
	return journal.Store(filepath.Join(p.WorktreesDir(), ownerFile), p.Root)
}

// ownerOfWorktree is the Root of the project whose worktree dir is in, if it is in one.
func ownerOfWorktree(dir, home string) (root string, found bool) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == worktreesDir && samePlace(filepath.Dir(filepath.Dir(dir)), home) {
			root, err := journal.Load[string](filepath.Join(dir, ownerFile))
			return root, err == nil
		}
	}
	return "", false
}
