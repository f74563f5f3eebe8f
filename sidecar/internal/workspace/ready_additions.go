package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/generated"
	"autodev/sidecar/internal/repo/gitcli"
)

// manifestNames are the files in which a project declares its dependencies.
var manifestNames = []string{
	"package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-*.yaml", "bower.json", "*.lock", "*.lockb", "*.lock.hcl",
	"*requirements*", "pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "environment.y*ml",
	"go.mod", "Gemfile", "*.gemspec", "composer.json", "Cargo.toml", "mix.exs", "Podfile",
}

// addition is what one lane changed in its dependency folders. Every workspace
// that has the lane's commit gets it, on top of the user's own dependencies.
// It is stored like a workspace: the files in a folder, and this beside it.
type addition struct {
	Commit  string    `json:"commit"`
	At      time.Time `json:"at"`
	Folders []string  `json:"folders"`
	Removed []string  `json:"removed"`

	top string
}

// dependencies lists all that is in the workspace's ignored dependency folders.
func (w Workspace) dependencies(ctx context.Context) (files, error) {
	all, err := ignoredFiles(ctx, w.git)
	maps.DeleteFunc(all, func(_ string, f file) bool { return f.within == "" })
	return all, err
}

// stampsFile, among git's own for a worktree, has the stamps of its dependencies as they were set up.
const stampsFile = "autodev-dependencies.json"

// noteIgnored records the ignored files that a set-up has left, so that files which agents add can be told from them.
func (w Workspace) noteIgnored(ctx context.Context, local localFiles) error {
	all, err := ignoredFiles(ctx, w.git)
	if err != nil {
		return err
	}
	stamps := map[string]string{}
	for name, f := range all {
		if f.within != "" {
			stamps[name] = stamp(f.info)
		} else if !f.info.IsDir() && local[name] == "" {
			local[name] = digest(filepath.Join(w.Path, name))
		}
	}
	file, err := w.git.Path(ctx, stampsFile)
	if err != nil {
		return err
	}
	return journal.WriteJSON(file, stamps)
}

// KeepAdditions stores what the lane has installed, as part of its commit.
func (l Lane) KeepAdditions(ctx context.Context, setup Setup, commit string) error {
	a := addition{Commit: commit, At: time.Now(), top: filepath.Join(setup.Run.AdditionsDir(), filepath.Base(l.Path))}
	if err := errors.Join(os.RemoveAll(recordPath(a.top)), os.RemoveAll(a.top)); err != nil {
		return err
	}
	added, err := l.installed(ctx, &a)
	if err != nil || len(added)+len(a.Removed) == 0 {
		return err
	}
	if err := os.MkdirAll(a.top, 0o700); err != nil {
		return err
	}
	if err := added.copyTo(ctx, a.top); err != nil {
		return err
	}
	return journal.WriteJSON(recordPath(a.top), a)
}

// installed lists the files of a, and fills in the rest. A change to the user's
// dependencies counts only if the commit changes a manifest too: otherwise no
// install would repeat it, and the checks must not pass by it.
func (l Lane) installed(ctx context.Context, a *addition) (files, error) {
	s, err := l.readyWorkTree()
	if err != nil {
		return nil, err
	}
	file, err := l.git.Path(ctx, stampsFile)
	if err != nil {
		return nil, err
	}
	var before map[string]string
	if err := readJSON(file, &before); err != nil {
		return nil, err
	}
	changed, err := l.git.ChangedPaths(ctx, gitcli.Heads+l.target.Branch, a.Commit)
	if err != nil {
		return nil, err
	}
	declared := slices.ContainsFunc(changed, func(name string) bool { return generated.IsNamed(name, manifestNames) })
	now, err := l.dependencies(ctx)
	added := files{}
	for name, f := range now {
		// A folder that laneSetup made is made by it everywhere.
		counts := before[f.within] == "" || declared && s.local[f.within] == markDependencies
		if counts && name == f.within {
			a.Folders = append(a.Folders, name)
		}
		if counts && before[name] != stamp(f.info) {
			added[name] = f
		}
	}
	for name := range before {
		if _, stays := now[name]; !stays && declared {
			a.Removed = append(a.Removed, name)
		}
	}
	return added, err
}

// additionsAt lists the additions that came with commit, oldest first, less those of the commits in had.
func (s Setup) additionsAt(ctx context.Context, g gitcli.Git, commit string, had []string) (all []addition, err error) {
	if s.Run.Dir == "" || commit == "" {
		return nil, nil
	}
	for _, name := range disk.Names(s.Run.AdditionsDir()) {
		a := addition{top: filepath.Join(s.Run.AdditionsDir(), name)}
		if err := readJSON(recordPath(a.top), &a); err != nil {
			return nil, err
		}
		if a.Commit != "" && !slices.Contains(had, a.Commit) && g.Reaches(ctx, commit, a.Commit) {
			all = append(all, a)
		}
	}
	slices.SortFunc(all, func(a, b addition) int { return a.At.Compare(b.At) })
	return all, ctx.Err()
}

// HasAdditions reports whether lanes that have landed installed anything.
func (t *Target) HasAdditions(ctx context.Context, setup Setup) (bool, error) {
	all, err := setup.additionsAt(ctx, t.git, gitcli.Heads+t.Branch, nil)
	return len(all) > 0, err
}

// applyTo makes all what it would be after the lane's installs.
func (a addition) applyTo(all files) {
	before := maps.Clone(all)
	for _, name := range a.Removed {
		delete(all, name)
	}
	for name, f := range all { // a folder stays if another lane has put something in it
		for ; name != f.within && f.within != ""; name = path.Dir(name) {
			if folder, ok := before[path.Dir(name)]; ok {
				all[path.Dir(name)] = folder
			}
		}
	}
	s := finder{top: a.top, unlimited: true, withCaches: true}
	for _, folder := range a.Folders {
		for name, f := range s.find(folder) {
			if old, ok := all[name]; ok && old.info.IsDir() && !f.info.IsDir() {
				all.drop(name)
			}
			f.within = folder
			all[name] = f
		}
	}
}

// CatchUp gives a lane that has merged commit its new submodules and dependencies.
func (l Lane) CatchUp(ctx context.Context, setup Setup, commit string) error {
	r, err := readRecord(l.Path)
	if err != nil {
		return err
	}
	if _, err := l.checkOutSubmodules(ctx, setup, gitcli.Git{Dir: cmp.Or(r.From, l.target.git.Dir)}, ""); err != nil {
		return err
	}
	if err := l.forgetReplaced(ctx, &r, commit); err != nil {
		return err
	}
	additions, err := setup.additionsAt(ctx, l.git, commit, r.Additions)
	if err != nil || len(additions) == 0 {
		return err
	}
	wanted, err := l.dependencies(ctx)
	if err != nil {
		return err
	}
	if err := l.fill(ctx, &r, wanted, additions); err != nil {
		return err
	}
	return l.store(r)
}

// forgetReplaced lets the lane commit its edits to a copy that commit has since replaced with a tracked file.
func (l Lane) forgetReplaced(ctx context.Context, r *record, commit string) error {
	tracked, err := l.git.List(ctx, "ls-tree", "-r", "-z", "--name-only", commit)
	replaced := slices.DeleteFunc(tracked, func(name string) bool { return r.Local[name] == "" })
	if err != nil || len(replaced) == 0 {
		return err
	}
	changes, err := l.git.Uncommitted(ctx)
	if err != nil {
		return err
	}
	for _, name := range replaced {
		if !slices.ContainsFunc(changes, func(c gitcli.Change) bool { return c.Path == name && c.Unstaged }) {
			delete(r.Local, name)
		}
	}
	return l.store(*r)
}
