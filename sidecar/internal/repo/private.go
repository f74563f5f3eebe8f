package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

// errPrivate stops a scan before it stores bytes that git itself would keep out
// of .git: those of a file that a filter changes, or of an inner repository.
var errPrivate = errors.New("the snapshot must be stored outside git")

// isPrivate reports whether snapshots have had to leave .git. They never go back,
// as a file is no less secret once its attribute has been deleted.
func (r *Repo) isPrivate() bool {
	return r.foreignObjects || r.options.Store != "" && exists(r.privateMark())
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
	return fmt.Errorf("snapshots of %s cannot be stored in git, and need a folder for their objects", r.projectDir())
}

// ShowCommand is a command for the user that prints PATH from a pinned snapshot.
func (r *Repo) ShowCommand(name string) string {
	if pin, err := r.shelf().read(name); err == nil {
		return fmt.Sprintf(`git --git-dir "%s" show %s:PATH`, r.viewDir(), pin.Snapshot.Tree)
	}
	return "git show " + ownRefs + name + ":PATH"
}

func (r *Repo) viewDir() string { return filepath.Join(r.options.Store, "view") }

// openView makes an empty repository through which git can read the private store.
func (r *Repo) openView() error {
	head, info := filepath.Join(r.viewDir(), headRef), filepath.Join(r.viewDir(), "objects", "info")
	if exists(head) {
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
// What was stored or reused after since stays too, with all under it, as a live
// run may be about to pin it.
func (r *Repo) Sweep(ctx context.Context, inUse []protocol.Snapshot, since time.Time) error {
	pins, err := r.Pins(ctx, "")
	if err != nil {
		return err
	}
	for _, pin := range pins {
		inUse = append(inUse, pin.Snapshot)
	}
	files, err := filesUnder(r.options.Store)
	if err != nil {
		return err
	}
	isRecent := func(file string) bool {
		info, err := os.Lstat(file)
		return err == nil && info.ModTime().After(since)
	}
	unheld := map[plumbing.Hash]string{}
	for _, file := range files {
		name, path := strings.Replace(file, "/", "", 1), filepath.Join(r.options.Store, file)
		if plumbing.IsHash(name) {
			unheld[plumbing.NewHash(name)] = path
			if isRecent(path) && isLooseTree(path) {
				inUse = append(inUse, protocol.Snapshot{Tree: name})
			}
		}
	}
	for _, s := range inUse {
		if err := errors.Join(ctx.Err(), r.hold(plumbing.NewHash(s.Tree), unheld)); err != nil {
			return err
		}
	}
	for _, path := range unheld {
		if !isRecent(path) {
			err = errors.Join(err, unlessAbsent(os.Remove(path)))
		}
	}
	return err
}

// hold takes a tree, and all under it, out of unheld. One that git has needs nothing of the store's.
func (r *Repo) hold(tree plumbing.Hash, unheld map[plumbing.Hash]string) error {
	if unheld[tree] == "" {
		return nil
	}
	delete(unheld, tree)
	entries, err := r.private.readTree(tree)
	for _, e := range entries {
		if e.Mode == filemode.Dir {
			err = errors.Join(err, r.hold(e.Hash, unheld))
		}
		delete(unheld, e.Hash)
	}
	return err
}

func isLooseTree(path string) bool {
	content, err := streamLoose(path)
	if err != nil {
		return false
	}
	defer content.Close()
	return content.kind == plumbing.TreeObject
}
