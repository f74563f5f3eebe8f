package repo

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

const shelfExtension = ".json"

// shelf is the folder of the pins that git does not hold, one file each; "" is none.
type shelf string

type shelved struct {
	Snapshot protocol.Snapshot `json:"snapshot"`
	Time     time.Time         `json:"time"`
}

func (r *Repo) shelf() shelf {
	if r.options.Store == "" {
		return ""
	}
	return shelf(filepath.Join(r.options.Store, "pins"))
}

// shelve pins a snapshot in the private store.
func (r *Repo) shelve(name string, s protocol.Snapshot, tree plumbing.Hash) error {
	if r.options.Store == "" {
		return r.noStoreError()
	}
	// It may have been taken just before a lane turned the store private.
	if _, err := newForest(r.private).save(tree); err != nil {
		return err
	}
	if err := errors.Join(r.private.flush(), r.openView()); err != nil {
		return err
	}
	return r.shelf().put(name, s)
}

func (s shelf) path(name string) string {
	return filepath.Join(string(s), filepath.FromSlash(name)+shelfExtension)
}

func (s shelf) put(name string, snapshot protocol.Snapshot) error {
	snapshot.Unfinished = "" // as in a pin that git holds
	if old, err := s.read(name); err == nil && old.Snapshot == snapshot {
		return nil
	}
	if err := journal.MkdirAll(filepath.Dir(s.path(name))); err != nil {
		return err
	}
	return journal.WriteJSON(s.path(name), shelved{snapshot, time.Now().Truncate(time.Second)})
}

func (s shelf) read(name string) (Pinned, error) {
	data, err := os.ReadFile(s.path(name))
	if err != nil {
		return Pinned{}, err
	}
	var found shelved
	if err := json.Unmarshal(data, &found); err != nil {
		return Pinned{}, err
	}
	return Pinned{Name: name, Snapshot: found.Snapshot, Time: found.Time, Damaged: found.Snapshot.Tree == ""}, nil
}

func (s shelf) list(prefix string) ([]Pinned, error) {
	if s == "" {
		return nil, nil
	}
	files, err := filesUnder(string(s))
	if err != nil {
		return nil, err
	}
	var pins []Pinned
	for _, file := range files {
		name, ok := strings.CutSuffix(file, shelfExtension)
		if !ok || !strings.HasPrefix(name, prefix) {
			continue
		}
		if found, err := s.read(name); err == nil {
			pins = append(pins, found)
		} else if !isAbsent(err) {
			pins = append(pins, Pinned{Name: name, Damaged: true})
		}
	}
	return pins, nil
}

func (s shelf) remove(names ...string) error {
	if s == "" {
		return nil
	}
	for _, name := range names {
		if err := removeDurably(s.path(name)); err != nil {
			return err
		}
	}
	return nil
}

func removeDurably(path string) error {
	err := os.Remove(path)
	if err == nil {
		err = journal.SyncDir(filepath.Dir(path))
	}
	return unlessAbsent(err)
}

// filesUnder lists slash-separated paths from dir, which may be absent or change meanwhile.
func filesUnder(dir string) ([]string, error) {
	var files []string
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && path != dir {
			files = append(files, filepath.ToSlash(path[len(dir)+1:]))
		}
		return unlessAbsent(err)
	})
	return files, err
}
