package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/gitcli"
)

// Copy says how to make a scratch copy of a checkout as it is, or once was. The copy is kept
// between uses, and only what differs is written. It is a repository of its own that borrows
// the checkout's objects, so nothing that runs in it reaches the user's refs, stash or settings.
type Copy struct {
	// Of is the project's folder in the checkout. Path is from Run.CopyPath, and has one use at a time.
	Of, Path string
	// Files may have no Tree, for those of its Head.
	Files protocol.Snapshot
	// Since, if set, is when the checkout had Files. What has been built there since is left out.
	Since time.Time
	// Withheld means that no writer may learn what runs in it, even from a cache.
	Withheld bool
	// Once means that it is not worth keeping.
	Once bool
	// Repo is Of, if the caller has that open and has just taken a snapshot. Else it is opened with Options.
	Repo    *repo.Repo
	Options repo.Options
}

// copying is one Make.
type copying struct {
	Copy
	// top is that of the checkout, and prefix leads from there to the project.
	top, prefix string
	// local is what comes from the checkout's disk, and unheld names the outermost of that which no snapshot holds.
	local  files
	unheld []string
	// unchanged names the dependency folders that are as the last use got them. local lacks their files.
	unchanged map[string]bool
	// hasAdditions means that local has what lanes have installed, on top of the checkout's own.
	hasAdditions bool
	// given is what the set-up's command is run with.
	given string
	// had is the inventory that the last use began with.
	had   inventory
	began time.Time
}

// Make brings the copy in step, whatever an earlier use or a kill has left there, and sets it up.
func (c Copy) Make(ctx context.Context, setup Setup) (s Scratch, err error) {
	if c.Repo == nil {
		if c.Repo, err = repo.Open(ctx, c.Of, c.Options); err != nil {
			return s, err
		}
		defer c.Repo.Close()
	}
	m := &copying{Copy: c, began: time.Now(), unchanged: map[string]bool{}}
	m.top, m.prefix = c.Repo.Top()
	s.Workspace = Workspace{
		Path: c.Path, Dir: filepath.Join(c.Path, filepath.FromSlash(m.prefix)),
		target: &Target{prefix: m.prefix}, git: gitcli.Git{Dir: c.Path},
	}
	ready, err := m.bringInStep(ctx, setup)
	if err != nil {
		return s, fmt.Errorf("copy %s: %w", c.Of, err)
	}
	if setup.Command == nil || ready.SetUpWith != "" {
		return s, nil
	}
	if err := setup.Command(ctx, s.Dir); err != nil {
		return s, err
	}
	return s, ready.noteSetUp(ctx, c.Path, m.given)
}

func (m *copying) bringInStep(ctx context.Context, setup Setup) (ready inventory, err error) {
	// Environ and Shell go by the record.
	r := record{From: m.top, Local: localFiles{}, Withheld: m.Withheld}
	if err := errors.Join(os.MkdirAll(filepath.Dir(m.Path), 0o700), journal.CacheJSON(recordPath(m.Path), r)); err != nil {
		return ready, err
	}
	var sides errgroup.Group
	var git borrowed
	sides.Go(func() (err error) {
		git, err = m.borrow(ctx, "", m.Files.Head)
		return err
	})
	m.had = readInventory(m.Path)
	sides.Go(func() error { return m.findLocal(ctx, setup) })
	m.had.check(m.Path)
	if err := sides.Wait(); err != nil {
		return ready, err
	}
	if ready, err = m.fill(ctx, setup.CommandLine); err != nil {
		return ready, err
	}
	sides.Go(func() error { return ready.store(m.Path) })
	ready.gits, err = m.lend(ctx, git)
	return ready, errors.Join(err, sides.Wait())
}

// fill keeps what the set-up made last time, if it is whole and the set-up would be given the same.
func (m *copying) fill(ctx context.Context, commandLine string) (wanted inventory, err error) {
	if wanted.Top, err = m.plan(ctx); err != nil {
		return wanted, err
	}
	if commandLine != "" {
		m.given = wanted.Top.digest(commandLine + "\x00" + m.Files.Head)
	}
	onlySetUpMakes := func(it *item) bool { return it.From == fromSetUp && !it.Mode.IsDir() }
	if wanted.bytes = m.had.bytes; m.given != "" && m.given == m.had.SetUpWith && !m.had.Top.lacks(onlySetUpMakes) {
		wanted = m.had
	}
	err = m.apply(ctx, &wanted.Top)
	return wanted, err
}

// Release ends a use, whether or not Make failed.
func (c Copy) Release() {
	if c.Once {
		_ = journal.RemoveAll(filepath.Dir(c.Path)) // what is left goes with the run
	}
}
