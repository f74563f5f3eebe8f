// Package scan finds the files of the project's folder that count, and hashes those
// that have changed. It changes no file there, no ref and no index.
package scan

import (
	"errors"
	"slices"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitconfig"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/index"
	"autodev/sidecar/internal/secret"
)

// OwnFolder is the part of a project that snapshots and credit do not see.
const OwnFolder = ".autodev"

// ErrPrivate stops a snapshot before it stores in .git what git itself would keep
// out: the bytes of a file that a filter changes, or of an inner repository.
var ErrPrivate = errors.New("the snapshot must be stored outside git")

// Scanner reads one project's folder, and remembers what it has read. Only
// LeavesOut and Ignores may be called beside another of its methods.
type Scanner struct {
	Dir gitdir.Layout
	// MaxFileBytes is the size above which an untracked file is left out, or zero.
	MaxFileBytes int64
	// SearchesSecrets leaves out untracked files that hold a credential.
	SearchesSecrets bool
	// Secrets, if set, has baselines leave out untracked files that hold one of its values.
	Secrets *secret.Known
	// ForeignObjects means that only the git program can read the index.
	ForeignObjects bool
	// CacheDir is where hashes are kept for the next process, or "".
	CacheDir string

	index index.Cache
	last  *result // of the last snapshot: the stat cache
	// caching is the write of that to CacheDir, which may outlast the snapshot.
	caching sync.WaitGroup
	// A scan's workers share these. The keys are paths from the top of the work tree.
	searched     sync.Map // of verdict
	innerIndexes sync.Map // of *index.Cache
}

// View is what decides which files count, as it was at one moment.
type View struct {
	Settings gitconfig.Config
	Index    *index.Index

	dir   gitdir.Layout
	start folderState // the project's folder
}

// ReadIndex decodes the index only if it has changed.
func (r *Scanner) ReadIndex() (*index.Index, error) { return r.index.Read(r.Dir, r.ForeignObjects) }

// View reads git's settings, the index, and the ignore rules above the project's folder.
func (r *Scanner) View() (View, error) {
	staged, err := r.ReadIndex()
	if err != nil {
		return View{}, err
	}
	return r.viewWith(staged)
}

func (r *Scanner) viewWith(staged *index.Index) (View, error) {
	settings, err := gitconfig.Read(r.Dir)
	if err != nil {
		return View{}, err
	}
	rules, err := repositoryIgnores(r.Dir, settings, "")
	if err != nil {
		return View{}, err
	}
	at := folderState{rules: rules, tracked: staged.Top, modes: fileModesOf(settings)}
	for _, name := range disk.Segments(r.Dir.Prefix) {
		if at.rules, err = at.rules.WithFolder(r.Dir.OnDisk(at.path), at.path); err != nil {
			return View{}, err
		}
		at = at.enter(name)
	}
	return View{settings, staged, r.Dir, at}, nil
}

// IsIgnored reports whether the project's folder is, so that only its tracked files count.
func (v View) IsIgnored() bool { return v.start.ignored }

// IsOutsideGit reports whether the project's folder is ignored, and has no tracked file.
func (v View) IsOutsideGit() bool { return v.start.ignored && v.start.tracked == nil }

// LeftOut lists the untracked files that the last Snapshot skipped.
func (r *Scanner) LeftOut() []protocol.LeftOut {
	if r.last == nil {
		return nil
	}
	return slices.Clone(r.last.leftOut)
}

// Forget drops the caches, so that the next Snapshot stores again whatever is missing.
// It returns once nothing is being written to CacheDir.
func (r *Scanner) Forget() {
	r.caching.Wait()
	r.index, r.last = index.Cache{}, nil
	r.searched.Clear()
	r.innerIndexes.Clear()
}
