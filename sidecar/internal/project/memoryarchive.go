package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"autodev/sidecar/internal/journal"
)

// ArchiveMemory copies the memory into dir, then takes the entries out of it.
func (p Project) ArchiveMemory(dir string) error {
	return p.changeMemory(func(m *memory) error {
		if err := keepMemory(dir, []byte(m.whole())); err != nil {
			return err
		}
		// This is the one change to a file that git holds, and no run is going.
		if HasEntries(m.gitsText) {
			if err := p.write(memoryFile, withoutEntries(m.gitsText)); err != nil {
				return err
			}
		}
		*m = memory{text: withoutEntries(m.text), inGit: m.inGit, textChanged: true, editsChanged: true}
		return nil
	})
}

// keepMemory never replaces a copy: between an interrupted archive and its
// end, the user may have written new entries in the file.
func keepMemory(dir string, text []byte) error {
	for n, name := 2, memoryFile; ; n, name = n+1, fmt.Sprintf("memory-%d.md", n) {
		kept, err := os.ReadFile(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			return journal.WriteFile(filepath.Join(dir, name), text, 0o600)
		}
		if err != nil || !entryItem.Match(text) || bytes.Equal(kept, text) {
			return err
		}
	}
}
