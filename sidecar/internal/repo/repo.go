// Package repo is all that AutoDev knows of git: the baseline commit, snapshots
// of the project's folder, and the facts that credit is decided on.
//
// It never changes a file in the work tree, and only Baseline touches the index
// or a branch. go-git supplies the file formats. Its Worktree, SetIndex and
// SetReference ignore git's locks and lose data, so they may not be used.
// What go-git cannot do exactly is left to the git program, in the files *_git.go.
// The packages below this one each know one part of git, and nothing of runs.
package repo

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"autodev/sidecar/internal/repo/copies"
	"autodev/sidecar/internal/repo/direct"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/gitconfig"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/objects"
	"autodev/sidecar/internal/repo/refs"
	"autodev/sidecar/internal/repo/scan"
	"autodev/sidecar/internal/secret"
)

// Options are the user's settings that bear on git.
type Options struct {
	// Checkpoints allows writing to .git. Without it Baseline and Keep do
	// nothing, and snapshots keep their objects in Store.
	Checkpoints bool
	// Copies has snapshots keep private copies of ignored and left-out files, if Checkpoints is set.
	Copies bool
	// MaxFileBytes is the size above which an untracked file is left out.
	// Zero means no limit.
	MaxFileBytes int64
	// Secrets, if set, has baselines leave out untracked files that hold one of its values.
	Secrets *secret.Known
	// Store is a folder, outside the project, for the private store: the objects
	// and pins that .git may not or cannot hold.
	Store string
}

// Repo is a project's folder, and the git repository that holds it, if any. It
// is safe for concurrent use.
type Repo struct {
	dir          gitdir.Layout
	options      Options
	isRepository bool
	refs         refs.Store
	history      history
	git          func() gitcli.Git
	// Both read all objects. The first writes to .git, if that is allowed.
	objects, private *objects.Store

	mu     sync.Mutex
	files  *scan.Scanner
	copier *copies.Keeper
	// wholeTree is the last tree that was pinned, and then seen to be whole.
	wholeTree string
}

// Open finds the repository that holds projectDir, if any. It writes nothing.
func Open(ctx context.Context, projectDir string, options Options) (*Repo, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !options.Checkpoints && options.Store == "" {
		return nil, errors.New("with checkpoints off, snapshots need a folder for their objects")
	}
	dir, err := gitdir.Discover(projectDir)
	if err != nil {
		return nil, err
	}
	r := &Repo{dir: dir, options: options}
	r.git = sync.OnceValue(func() gitcli.Git { return direct.For(gitcli.Git{Dir: r.dir.Top}) })
	if dir.GitDir != "" {
		if r.isRepository, err = r.openRepository(); err != nil {
			return nil, err
		}
	}
	if !r.isRepository {
		// The private store stands in for .git, with no index, config or refs.
		r.dir = gitdir.Layout{Top: dir.ProjectDir(), GitDir: options.Store, CommonDir: options.Store}
		r.refs, r.files = refs.InFiles(r.dir), &scan.Scanner{Dir: r.dir, MaxFileBytes: options.MaxFileBytes, CacheDir: options.Store}
	}
	return r, r.openObjects()
}

// openRepository reports false if git does not count the project's folder as its own.
func (r *Repo) openRepository() (bool, error) {
	settings, err := gitconfig.Read(r.dir)
	if err != nil || !settings.IsWorkTree(r.dir) {
		return false, err
	}
	r.dir.Sharing = gitdir.ParseSharing(settings.Text("core.sharedrepository"))
	r.refs, r.files = settings.OpenRefs(r.dir), &scan.Scanner{
		Dir: r.dir, MaxFileBytes: r.options.MaxFileBytes, CacheDir: r.options.Store, ForeignObjects: settings.HasForeignObjects(),
		// Outside a repository nothing is committed, so only here are files searched.
		SearchesSecrets: true, Secrets: r.options.Secrets,
	}
	view, err := r.files.View()
	return !view.IsOutsideGit(), err
}

func (r *Repo) openObjects() (err error) {
	store, gits := r.options.Store, filepath.Join(r.dir.CommonDir, "objects")
	if !r.isRepository || r.files.ForeignObjects {
		if gits = store; store == "" {
			return r.noStoreError()
		}
	}
	if gits == store || !r.options.Checkpoints {
		r.objects, err = objects.Open(gits, store, store, gitdir.Sharing{})
		r.private = r.objects
	} else if r.objects, err = objects.Open(gits, store, gits, r.dir.Sharing); err == nil {
		r.private = r.objects.SelfContained()
	}
	if r.history = (directHistory{r.objects, r.dir.Prefix}); r.files.ForeignObjects {
		r.history = gitHistory{r.dir.Git()}
	}
	return err
}

// Close frees the caches. No file is held open between calls.
func (r *Repo) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.files.Forget()
	r.private.ForgetPacks()
	r.objects.ForgetPacks()
	return nil
}

// IsRepository is false for a folder that is in no repository, or that its repository ignores.
func (r *Repo) IsRepository() bool { return r.isRepository }

// Root is the project's folder, as a real, absolute path. The paths in snapshots start there.
func (r *Repo) Root() string { return r.dir.ProjectDir() }

func (r *Repo) writesToGit() bool { return r.options.Checkpoints && r.IsRepository() }

// GitDirs lists the folders that a `git commit` writes to.
func (r *Repo) GitDirs() []string {
	if !r.IsRepository() {
		return nil
	}
	return slices.Compact([]string{r.dir.GitDir, r.dir.CommonDir})
}

// Top is the top of the work tree, and the slash-ended way from there to the project's folder, if they differ.
func (r *Repo) Top() (dir, prefix string) { return r.dir.Top, r.dir.Prefix }
