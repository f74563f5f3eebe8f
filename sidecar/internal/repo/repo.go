// Package repo is all that AutoDev knows of git: the baseline commit, snapshots
// of the project's folder, and the facts that credit is decided on.
//
// It never changes a file in the work tree, and only Baseline touches the index
// or a branch. go-git supplies the file formats. Its Worktree, SetIndex and
// SetReference ignore git's locks and lose data, so they may not be used.
// What go-git cannot read exactly is left to the git program; kinds.go tells which.
package repo

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
)

// ownFolder is the part of a project that snapshots and credit do not see.
const ownFolder = ".autodev"

// Options are the user's settings that bear on git.
type Options struct {
	// Checkpoints allows writing to .git. Without it Baseline and Keep do
	// nothing, and snapshots keep their objects in Store.
	Checkpoints bool
	// MaxFileBytes is the size above which an untracked file is left out.
	// Zero means no limit.
	MaxFileBytes int64
	// Store is a folder, outside the project, for the private store: the objects
	// and pins that .git may not or cannot hold.
	Store string
}

// Repo is a project's folder, and the git repository that holds it, if any. It
// is safe for concurrent use.
type Repo struct {
	layout
	options Options
	// Both read all objects. The first writes to .git, if that is allowed.
	objects, private *objectStore
	format           format

	// foreignObjects keeps snapshots in Options.Store, as git's objects are of another format.
	foreignObjects bool

	caches caches

	mu    sync.Mutex
	index indexCache
	last  *scan // of the last snapshot: the stat cache
	// wholeTree is the last tree that was pinned, and then seen to be whole.
	wholeTree string
}

// caches are shared by a scan's workers. Their keys are paths from the top of the work tree.
type caches struct {
	verdicts sync.Map // of verdict
	inner    sync.Map // of *indexCache
}

// Open finds the repository that holds projectDir, if any. It writes nothing.
func Open(ctx context.Context, projectDir string, options Options) (*Repo, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !options.Checkpoints && options.Store == "" {
		return nil, errors.New("with checkpoints off, snapshots need a folder for their objects")
	}
	found, err := discover(projectDir)
	if err != nil {
		return nil, err
	}
	r := &Repo{layout: found, options: options}
	if found.gitDir == "" {
		return r, r.openFolder()
	}
	settings, err := r.readConfig()
	if err != nil {
		return nil, err
	}
	if !r.isWorkTree(settings) {
		return r, r.openFolder()
	}
	r.sharing, r.foreignObjects = sharingOf(settings), settings.hasForeignObjects()
	staged, err := r.readIndex()
	if err != nil {
		return nil, err
	}
	start, err := r.projectPlace(settings, staged)
	if err != nil {
		return nil, err
	}
	if start.ignored && start.tracked == nil {
		return r, r.openFolder()
	}
	r.format = program{r}
	if settings.isClassic() {
		r.format = classic{r}
	}
	if r.foreignObjects {
		return r, r.openPrivateStore()
	}
	if r.objects, err = openObjectStore(filepath.Join(r.commonDir, "objects"), options); err != nil {
		return nil, err
	}
	if r.private = r.objects; options.Checkpoints {
		r.objects.sharing = r.sharing
		r.private = r.objects.selfContained()
	}
	return r, nil
}

// openFolder lets the private store stand in for .git, with no index, config or HEAD.
func (r *Repo) openFolder() error {
	r.layout = layout{root: r.projectDir(), gitDir: r.options.Store, commonDir: r.options.Store}
	r.format, r.foreignObjects, r.index = noFormat{}, false, indexCache{}
	return r.openPrivateStore()
}

func (r *Repo) openPrivateStore() (err error) {
	if r.options.Store == "" {
		return r.noStoreError()
	}
	r.objects, err = openObjectStore(r.options.Store, Options{Store: r.options.Store})
	r.private = r.objects
	return err
}

// Root is the project's folder, as a real, absolute path. The paths in snapshots start there.
func (r *Repo) Root() string { return r.projectDir() }

// IsRepository is false for a folder that is in no repository, or that its repository ignores.
func (r *Repo) IsRepository() bool { return r.format != noFormat{} }

func (r *Repo) writesToGit() bool { return r.options.Checkpoints && r.IsRepository() }

// Close frees the caches. No file is held open between calls.
func (r *Repo) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.index, r.last = indexCache{}, nil
	r.caches.verdicts.Clear()
	r.caches.inner.Clear()
	r.private.forgetPacks()
	r.objects.forgetPacks()
	return nil
}

// GitDirs lists the folders that a `git commit` writes to.
func (r *Repo) GitDirs() []string {
	if !r.IsRepository() {
		return nil
	}
	return slices.Compact([]string{r.gitDir, r.commonDir})
}
