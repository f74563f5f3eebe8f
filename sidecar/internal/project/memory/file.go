package memory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/text"
)

// file is a memory in AutoDev's own folder, where git does not reach. It is
// memory.md in dir, which holds nothing else, as agents may read it.
type file struct {
	dir      string
	maxBytes int
	// first gives its text until it is written.
	first func() (string, error)
}

func (f file) path() string      { return filepath.Join(f.dir, project.MemoryFile) }
func (f file) editsPath() string { return f.dir + "-edits.json" }

func (f file) load() (document, error) {
	raw, err := os.ReadFile(f.path())
	if errors.Is(err, fs.ErrNotExist) {
		begun, err := f.first()
		return document{text: begun, textChanged: true}, err
	} else if err != nil {
		return document{}, err
	}
	edits, err := loadEdits(f.editsPath())
	return parse(text.Decode(raw), edits), err
}

func (f file) change(change func(*document) error) error {
	lock, err := journal.Lock(f.dir + ".lock")
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	doc, err := f.load()
	if err == nil {
		err = doc.within(f.maxBytes, change)
	}
	if err != nil || !doc.textChanged {
		return err
	}
	if err := journal.MkdirAll(f.dir); err != nil {
		return err
	}
	if err := journal.WriteFile(f.path(), []byte(doc.render()), 0o600); err != nil {
		return err
	}
	return doc.storeEdits(f.editsPath())
}
