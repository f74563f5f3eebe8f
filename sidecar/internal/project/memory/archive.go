package memory

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
)

// Archive copies the memory into dir, then takes the entries out of it.
func (mem Memory) Archive(dir string) error {
	return mem.change(func(doc *document) error {
		if err := keepCopy(dir, []byte(doc.whole())); err != nil {
			return err
		}
		// This is the one change to a file that git holds, and no run is going.
		if HasEntries(doc.gitsText) {
			if err := mem.project.WriteText(project.MemoryFile, withoutEntries(doc.gitsText)); err != nil {
				return err
			}
		}
		*doc = document{text: withoutEntries(doc.text), inGit: doc.inGit, textChanged: true, editsChanged: true}
		return nil
	})
}

// keepCopy never replaces a copy: between an interrupted archive and its
// end, the user may have written new entries in the file.
func keepCopy(dir string, text []byte) error {
	for n, name := 2, project.MemoryFile; ; n, name = n+1, fmt.Sprintf("memory-%d.md", n) {
		kept, err := os.ReadFile(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			return journal.WriteFile(filepath.Join(dir, name), text, 0o600)
		}
		if err != nil || !entryItem().Match(text) || bytes.Equal(kept, text) {
			return err
		}
	}
}
