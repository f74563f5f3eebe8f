package repo

import (
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
)

const pinExtension = ".json"

// privatePins is the folder of the pins in the private store, one file each; "" is none.
type privatePins string

type privatePin struct {
	Snapshot protocol.Snapshot `json:"snapshot"`
	Time     time.Time         `json:"time"`
}

func (r *Repo) privatePins() privatePins {
	if r.options.Store == "" {
		return ""
	}
	return privatePins(filepath.Join(r.options.Store, "pins"))
}

// pinPrivately pins a snapshot in the private store.
func (r *Repo) pinPrivately(name string, s protocol.Snapshot, tree plumbing.Hash) error {
	if r.options.Store == "" {
		return r.noStoreError()
	}
	// It may have been taken just before a lane turned the store private.
	if _, err := r.private.Trees().Save(tree); err != nil {
		return err
	}
	if err := errors.Join(r.private.Flush(), r.openView()); err != nil {
		return err
	}
	return r.privatePins().put(name, s)
}

func (s privatePins) path(name string) string {
	return filepath.Join(string(s), filepath.FromSlash(name)+pinExtension)
}

func (s privatePins) put(name string, snapshot protocol.Snapshot) error {
	snapshot.Unfinished, snapshot.Copies = "", "" // as in a pin that git holds
	if old, err := s.read(name); err == nil && old.Snapshot == snapshot {
		return nil
	}
	if err := journal.MkdirAll(filepath.Dir(s.path(name))); err != nil {
		return err
	}
	return journal.WriteJSON(s.path(name), privatePin{snapshot, time.Now().Truncate(time.Second)})
}

func (s privatePins) read(name string) (Pinned, error) {
	found, err := journal.ReadJSON[privatePin](s.path(name))
	if err != nil {
		return Pinned{Name: name, Damaged: true}, err
	}
	return Pinned{Name: name, Snapshot: found.Snapshot, Time: found.Time, Damaged: found.Snapshot.Tree == ""}, nil
}

func (s privatePins) list(prefix string) (pins []Pinned, err error) {
	files, err := disk.FilesUnder(string(s))
	for _, file := range files {
		if name, ok := strings.CutSuffix(file, pinExtension); ok && strings.HasPrefix(name, prefix) {
			if found, err := s.read(name); !disk.IsAbsent(err) {
				pins = append(pins, found)
			}
		}
	}
	return pins, err
}

func (s privatePins) remove(names ...string) error {
	if s == "" {
		return nil
	}
	for _, name := range names {
		if err := disk.RemoveDurably(s.path(name)); err != nil {
			return err
		}
	}
	return nil
}
