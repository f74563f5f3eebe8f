// Package memory keeps .autodev/memory.md, which the user and the participants both write to.
// It loses no entry to an editor that saves an old copy, or to git. An added run's memory,
// and the entries that outlive their run, are files of the same form in AutoDev's own folder.
package memory

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

const (
	// maxMemoryBytes bounds what agents may grow the memory to. The file is read
	// up to maxMemoryFileBytes, so that one the user took past that can be cut down.
	maxMemoryBytes     = 1 << 20
	maxMemoryFileBytes = 16 << 20
	// keptEdits is how far back a stale save can be made good. Edits that memory.md has yet to get are all kept.
	keptEdits = 200
)

// ErrNoEntry means that the memory has no entry with the id that was given.
var ErrNoEntry = errors.New("no such entry")

// Memory is one run's. It is safe for concurrent use, across processes too.
type Memory struct {
	project project.Project
	// own is the copy of .autodev/memory.md, or if isApart, takes its place.
	own     file
	isApart bool
}

// Of is the memory of a project's current run.
func Of(p project.Project) Memory {
	return Memory{project: p, own: file{dir: filepath.Join(p.Dir, "memory")}}
}

// Apart is a memory in the folder dir, which begins with the user's own text and never writes their checkout.
func Apart(p project.Project, dir string) Memory {
	usersText := func() (string, error) {
		text, err := Of(p).Read()
		return withoutEntries(text), err
	}
	return Memory{project: p, own: file{dir: dir, maxBytes: maxMemoryBytes, first: usersText}, isApart: true}
}

// Path is the file that the user may edit.
func (mem Memory) Path() string {
	if mem.isApart {
		return mem.own.path()
	}
	return mem.project.MemoryPath()
}

// ReadDirs are the folders outside checkout that its agents must be able to read.
func (mem Memory) ReadDirs(checkout string) []string {
	if checkout == mem.project.Root && !mem.isApart {
		return []string{mem.own.dir}
	}
	return []string{mem.own.dir, mem.project.UserPath("")}
}

// Ensure brings memory.md and its copy up to date: it creates a missing
// file, and puts back what an editor dropped by saving an old one. Call it before each turn.
func (mem Memory) Ensure() error {
	return mem.change(func(*document) error { return nil })
}

// Read returns the memory's text, less the Lasting entries. It writes nothing.
func (mem Memory) Read() (string, error) {
	doc, _, err := mem.load()
	return doc.whole(), err
}

// HasEntries reports whether a memory's text holds more than the user's own notes.
func HasEntries(text string) bool { return entryItem().MatchString(text) }

// Vet refuses a memory that is too large to read, without reading it.
func (mem Memory) Vet() error {
	if info, err := os.Lstat(mem.project.MemoryPath()); err == nil && info.Size() > maxMemoryFileBytes {
		return project.TooLarge(project.MemoryFile, info.Size(), maxMemoryFileBytes)
	}
	return nil
}

// Remember adds an entry to the memory.
func (mem Memory) Remember(text string) (id string, err error) { return add(mem.change, text) }

func add(change func(func(*document) error) error, text string) (id string, err error) {
	if text, err = entryText(text); err != nil {
		return "", err
	}
	err = change(func(doc *document) error {
		id = doc.newID()
		doc.edit(id, "", text)
		return nil
	})
	if err != nil {
		return "", err
	}
	return id, nil
}

// Revise replaces the text of an entry, which keeps its id and its place.
func (mem Memory) Revise(id, text string) error {
	text, err := entryText(text)
	if err != nil {
		return err
	}
	return mem.replaceEntry(id, text)
}

// Forget removes an entry.
func (mem Memory) Forget(id string) error { return mem.replaceEntry(id, "") }

func (mem Memory) replaceEntry(id, text string) error {
	err := mem.change(replacing(id, text))
	if errors.Is(err, ErrNoEntry) {
		return mem.lasting().change(replacing(id, text))
	}
	return err
}

func tidyID(id string) string { return strings.ToLower(strings.Trim(id, "[] ")) }

func replacing(id, text string) func(*document) error {
	id = tidyID(id)
	return func(doc *document) error {
		old, ok := doc.find(id)
		if !ok {
			return fmt.Errorf("%w: %.20q; read the memory, where each entry starts with its id in brackets", ErrNoEntry, id)
		}
		doc.edit(id, old.text, text)
		return nil
	}
}

func entryText(text string) (string, error) {
	if len(text) > protocol.MaxPostBytes {
		return "", fmt.Errorf("an entry of %d bytes is over the limit of %s; keep only what a teammate must know", len(text), words.Size(protocol.MaxPostBytes))
	}
	if text = tidyEntry(strings.ToValidUTF8(text, "\uFFFD")); text == "" {
		return "", errors.New("an entry needs some text")
	}
	return text, nil
}

// load also returns the bytes of memory.md, which are nil if it is missing.
func (mem Memory) load() (doc document, raw []byte, err error) {
	if mem.isApart {
		doc, err = mem.own.load()
		return doc, nil, err
	}
	raw, errFile := mem.project.ReadUnlinked(project.MemoryFile, maxMemoryFileBytes)
	copied, errCopy := os.ReadFile(mem.own.path())
	edits, errEdits := mem.own.edits()
	if err := cmp.Or(errFile, disk.UnlessAbsent(errCopy), errEdits); err != nil {
		return doc, nil, err
	}
	missing, inGit := raw == nil, mem.heldByGit(raw == nil)
	if !missing && !inGit {
		return parse(text.Decode(raw), edits), raw, nil
	}
	doc = parse(string(copied), nil)
	doc.edits, doc.inGit, doc.gitsText, doc.textChanged = edits, inGit, parse(text.Decode(raw), nil).text, true
	return doc, raw, nil
}

// within applies a change, and refuses one that grows the text past maxBytes.
func (doc *document) within(maxBytes int, change func(*document) error) error {
	size := len(doc.text)
	if err := change(doc); err != nil {
		return err
	}
	if len(doc.text) > max(size, maxBytes) {
		return fmt.Errorf("the memory would be %d bytes, over the limit of %s; forget or shorten some entries first", len(doc.text), words.Size(int64(maxBytes)))
	}
	return nil
}

// change applies change to the file as it is now, and starts over if the
// user saves it meanwhile. The lock orders AutoDev's own writers; editors take none.
func (mem Memory) change(change func(*document) error) error {
	if mem.isApart {
		return mem.own.change(change)
	}
	if err := mem.project.PrepareWrite(project.MemoryFile); err != nil {
		return err
	}
	lock, err := journal.Lock(mem.own.lockPath())
	if err != nil {
		return err
	}
	defer lock.Close()
	// The next baseline would commit the temporary files of a writer that was killed.
	if err := errors.Join(journal.RemoveTemporaries(mem.project.MemoryPath()), journal.RemoveTemporaries(mem.project.UserPath(ignoreFile))); err != nil {
		return err
	}
	const attempts = 10
	for range attempts {
		if err := mem.tryChange(change); !errors.Is(err, errKeepsChanging) {
			return err
		}
	}
	return errKeepsChanging
}

var errKeepsChanging = errors.New("another program keeps changing " + project.Folder + "/" + project.MemoryFile + "; try again")

func (mem Memory) tryChange(change func(*document) error) error {
	doc, raw, err := mem.load()
	if err != nil {
		return err
	}
	if err := doc.within(maxMemoryBytes, change); err != nil {
		return err
	}
	if !doc.inGit {
		if err := mem.addIgnoreRule(); err != nil {
			return err
		}
		if doc.textChanged {
			if err := mem.swapFile(raw, doc.render()); err != nil {
				return err
			}
		}
		doc.markWritten()
	}
	return mem.own.store(doc)
}

// swapFile replaces the file if it still holds old.
func (mem Memory) swapFile(old []byte, next string) error {
	if next != "" && bytes.HasPrefix(old, []byte(text.ByteOrderMark)) {
		next = text.ByteOrderMark + next
	}
	return mem.project.WriteTextIf(project.MemoryFile, next, func() error {
		now, err := mem.project.ReadUnlinked(project.MemoryFile, maxMemoryFileBytes)
		if err == nil && !bytes.Equal(now, old) {
			return errKeepsChanging
		}
		return err
	})
}
