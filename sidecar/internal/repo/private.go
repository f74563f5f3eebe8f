package repo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/refs"
)

// isPrivate reports whether snapshots have had to leave .git. They never go back,
// as a file is no less secret once its attribute has been deleted.
func (r *Repo) isPrivate() bool {
	return r.files.ForeignObjects || r.options.Store != "" && disk.Exists(r.privateMark())
}

func (r *Repo) privateMark() string { return filepath.Join(r.options.Store, "private") }

func (r *Repo) turnPrivate() error {
	if r.options.Store == "" {
		return r.noStoreError()
	}
	if err := journal.MkdirAll(r.options.Store); err != nil {
		return err
	}
	return journal.WriteFile(r.privateMark(), nil, 0o600)
}

func (r *Repo) noStoreError() error {
	return fmt.Errorf("snapshots of %s cannot be stored in git, and need a folder for their objects", r.dir.ProjectDir())
}

// ShowCommand is a command for the user that prints PATH from a pinned snapshot.
func (r *Repo) ShowCommand(name string) string {
	if pin, err := r.privatePins().read(name); err == nil {
		return fmt.Sprintf(`git --git-dir "%s" show %s:PATH`, r.viewDir(), pin.Snapshot.Tree)
	}
	return "git show " + refs.Own + name + ":PATH"
}

func (r *Repo) viewDir() string { return filepath.Join(r.options.Store, "view") }

// openView makes an empty repository through which git can read the private store.
func (r *Repo) openView() error {
	head, info := filepath.Join(r.viewDir(), refs.Head), filepath.Join(r.viewDir(), "objects", "info")
	if disk.Exists(head) {
		return nil
	}
	if err := errors.Join(journal.MkdirAll(info), journal.MkdirAll(filepath.Join(r.viewDir(), "refs"))); err != nil {
		return err
	}
	if err := journal.WriteFile(filepath.Join(info, "alternates"), []byte("../..\n"), 0o600); err != nil {
		return err
	}
	return journal.WriteFile(head, []byte("ref: refs/heads/none\n"), 0o600)
}

// Sweep deletes from the private store all that no pin and none of inUse holds.
// What was stored or reused after since stays too, as a live run may be about to pin it.
func (r *Repo) Sweep(ctx context.Context, inUse []protocol.Snapshot, since time.Time) error {
	pins, err := r.Pins(ctx, "")
	if err != nil {
		return err
	}
	var trees []plumbing.Hash
	for _, pin := range pins {
		trees = append(trees, plumbing.NewHash(pin.Snapshot.Tree))
	}
	for _, s := range inUse {
		trees = append(trees, plumbing.NewHash(s.Tree), plumbing.NewHash(s.Copies))
	}
	return r.private.Sweep(ctx, trees, since)
}
