package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/runs"
)

// Setup is what SetUp needs to know. Every field may be left zero.
type Setup struct {
	// Run has the folder where lanes' additions are kept. Its home is never copied.
	Run runs.Run
	// From is the project's folder to copy from; by default, the target's.
	From string
	// Copy names more files and folders, with wildcards, from the project's folder.
	// One that is not there is passed over.
	Copy []string
	// Command is called last, with the workspace's Dir.
	Command func(ctx context.Context, dir string) error
	// CommandLine is what Command runs.
	CommandLine string
	// Confined means that what runs in the workspace is in the sandbox.
	Confined bool
	// Tell is told what was not copied.
	Tell func(text string)
}

func (s Setup) tell(format string, args ...any) {
	if s.Tell != nil {
		s.Tell(fmt.Sprintf(format, args...))
	}
}

// SetUp makes the workspace ready to work in. It gets the user's submodules, a
// copy of the files that git does not carry, and the dependencies that came with
// its commits; then setup.Command runs. Nothing that this makes is committed.
// It can be repeated after a failure or a kill.
func (w Workspace) SetUp(ctx context.Context, setup Setup) error {
	r, err := readRecord(w.Path)
	if err != nil {
		return err
	}
	isFirstTry := r.Local == nil
	if isFirstTry {
		r.Local = localFiles{}
	}
	if err := w.copyFromUser(ctx, setup, &r); err != nil {
		return fmt.Errorf("set up %s: %w", w.Path, err)
	}
	if w.Branch == "" { // nothing in it is committed or kept, so what the command makes needs no note
		if err := w.store(r); err != nil || setup.Command == nil {
			return err
		}
		return setup.Command(ctx, w.Dir)
	}
	if setup.Command != nil {
		if err := w.runSetup(ctx, setup, &r); err != nil {
			return err
		}
	}
	if hasOnlyGitsFiles := isFirstTry && setup.Command == nil && len(r.Local) == 0; !hasOnlyGitsFiles {
		if err := w.noteIgnored(ctx, r.Local); err != nil {
			return err
		}
	}
	r.Unfinished, r.Running = false, false
	return w.store(r)
}

func (w Workspace) copyFromUser(ctx context.Context, setup Setup, r *record) (err error) {
	user := w.target.git
	if setup.From != "" && setup.From != w.target.dir {
		if user, err = gitcli.Top(ctx, setup.From); err != nil {
			return err
		}
	}
	r.From, r.Additions = user.Dir, nil
	submodules, err := w.checkOutSubmodules(ctx, setup, user, "")
	if err != nil {
		return err
	}
	wanted, err := w.filesToCopy(ctx, setup, user.Dir, submodules)
	if err != nil {
		return err
	}
	additions, err := setup.additionsAt(ctx, w.git, "HEAD", nil)
	if err != nil {
		return err
	}
	// After a set-up that failed, the user may have mended a copy in place.
	maps.DeleteFunc(wanted, func(name string, _ file) bool { return r.Local.isEdited(w.Path, name) })
	if err := w.ignoreCopies(ctx, submodules, wanted); err != nil {
		return err
	}
	return w.fill(ctx, r, wanted, additions)
}

// fill gives the workspace the wanted files, with the additions on top.
func (w Workspace) fill(ctx context.Context, r *record, wanted files, additions []addition) error {
	for _, a := range additions {
		a.applyTo(wanted)
		r.Additions = append(r.Additions, a.Commit)
	}
	for _, folder := range r.Local.dependencyFolders() {
		if _, stays := wanted[folder]; !stays && w.Branch == "" { // it came with another merge
			if err := os.RemoveAll(filepath.Join(w.Path, folder)); err != nil {
				return err
			}
		}
	}
	if err := wanted.prune(w.Path); err != nil {
		return err
	}
	if err := wanted.copyTo(ctx, w.Path); err != nil {
		return err
	}
	r.Local.noteCopies(w.Path, wanted)
	return nil
}

// runSetup notes what setup.Command changes, whether or not it passes.
func (w Workspace) runSetup(ctx context.Context, setup Setup, r *record) error {
	var work []gitcli.Change // a rebuilt lane has some before it is set up
	if !r.Running {
		changes, err := w.git.Uncommitted(ctx)
		if err != nil {
			return err
		}
		work = slices.DeleteFunc(changes, func(c gitcli.Change) bool { return r.Local.has(w.Path, c.Path) })
	}
	edited := r.Local.edited(w.Path)
	r.Running = true
	if err := w.store(*r); err != nil {
		return err
	}
	failure := setup.Command(ctx, w.Dir)
	changes, err := w.git.Uncommitted(context.WithoutCancel(ctx))
	if err != nil {
		return errors.Join(failure, err)
	}
	for _, c := range changes {
		if !r.Local.has(w.Path, c.Path) && !slices.ContainsFunc(work, func(own gitcli.Change) bool { return own.Path == c.Path }) {
			r.Local[c.Path] = digest(filepath.Join(w.Path, c.Path))
		}
	}
	for _, name := range r.Local.edited(w.Path) {
		if !slices.Contains(edited, name) {
			r.Local.noteCopy(w.Path, name)
		}
	}
	r.Running = false
	return cmp.Or(w.store(*r), failure)
}
