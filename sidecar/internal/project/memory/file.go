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
func (f file) lockPath() string  { return f.dir + ".lock" }

func (f file) load() (document, error) {
	raw, err := os.ReadFile(f.path())
	if errors.Is(err, fs.ErrNotExist) {
		begun, err := f.first()
		return document{text: begun, textChanged: true}, err
	} else if err != nil {
		return document{}, err
	}
	edits, err := f.edits()
	return parse(text.Decode(raw), edits), err
}

// edits passes over damage: they only mend old copies, so the memory works without them.
func (f file) edits() ([]memoryEdit, error) {
	edits, err := journal.Load[[]memoryEdit](f.editsPath())
	if errors.Is(err, journal.ErrNewerFormat) {
		return nil, err
	}
	return edits, nil
}

func (f file) change(change func(*document) error) error {
	lock, err := journal.Lock(f.lockPath())
	if err != nil {
		return err
	}
	defer lock.Close()
	doc, err := f.load()
	if err == nil {
		err = doc.within(f.maxBytes, change)
	}
	if err != nil || !doc.textChanged {
		return err
	}
	return f.store(doc)
}

// store writes the text and then the edits, each only if it has changed.
func (f file) store(doc document) error {
	text := doc.render()
	if old, err := os.ReadFile(f.path()); err != nil || string(old) != text {
		if err := journal.MkdirAll(f.dir); err != nil {
			return err
		}
		if err := journal.WriteFile(f.path(), []byte(text), 0o600); err != nil {
			return err
		}
	}
	if !doc.editsChanged {
		return nil
	}
	return journal.Store(f.editsPath(), doc.edits[min(doc.firstUnwritten(), max(len(doc.edits)-keptEdits, 0)):])
}
