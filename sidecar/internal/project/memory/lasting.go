package memory

import (
	"path/filepath"
	"strings"
)

// maxLastingBytes is small, as every brief holds all the lasting entries.
const maxLastingBytes = 16 << 10

// lasting holds the entries that outlive their run. All the project's runs share it.
func (mem Memory) lasting() file {
	return file{dir: filepath.Join(mem.project.Dir, "lasting"), maxBytes: maxLastingBytes, first: func() (string, error) { return "", nil }}
}

// Lasting returns the lasting entries, and the file that holds them.
func (mem Memory) Lasting() (entries, path string, err error) {
	doc, err := mem.lasting().load()
	return strings.TrimSpace(doc.text), mem.lasting().path(), err
}

// RememberLasting adds an entry that outlives the run.
func (mem Memory) RememberLasting(text string) (id string, err error) {
	return add(mem.lasting().change, text)
}

// ReviseLasting is Revise, and makes the entry a lasting one.
func (mem Memory) ReviseLasting(id, text string) error {
	text, err := entryText(text)
	if err != nil {
		return err
	}
	id = tidyID(id)
	// It is added before it is removed, so a kill between the two loses nothing.
	return mem.change(func(own *document) error {
		entry, found := own.find(id)
		if !found {
			return mem.lasting().change(replacing(id, text))
		}
		own.edit(id, entry.text, "")
		return mem.lasting().change(func(doc *document) error {
			old, _ := doc.find(id)
			doc.edit(id, old.text, text)
			return nil
		})
	})
}

// ForgetLasting removes a lasting entry, and no other.
func (mem Memory) ForgetLasting(id string) error { return mem.lasting().change(replacing(id, "")) }
