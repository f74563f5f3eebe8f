package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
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

// EnsureMemory brings memory.md and its copy up to date: it creates a missing
// file, and puts back what an editor dropped by saving an old one. Call it before each turn.
func (p Project) EnsureMemory() error {
	return p.changeMemory(func(*memory) error { return nil })
}

// ReadMemory returns the memory's text. It writes nothing.
func (p Project) ReadMemory() (string, error) {
	m, _, err := p.loadMemory()
	return m.whole(), err
}

// HasEntries reports whether a memory's text holds more than the user's own notes.
func HasEntries(text string) bool { return entryItem.MatchString(text) }

// VetMemory refuses a memory that is too large to read, without reading it.
func (p Project) VetMemory() error {
	if info, err := os.Lstat(p.MemoryPath()); err == nil && info.Size() > maxMemoryFileBytes {
		return tooLarge(memoryFile, info.Size(), maxMemoryFileBytes)
	}
	return nil
}

// Remember adds an entry to the memory.
func (p Project) Remember(text string) (id string, err error) {
	if text, err = entryText(text); err != nil {
		return "", err
	}
	err = p.changeMemory(func(m *memory) error {
		id = m.newID()
		m.edit(id, "", text)
		return nil
	})
	if err != nil {
		return "", err
	}
	return id, nil
}

// Revise replaces the text of an entry, which keeps its id and its place.
func (p Project) Revise(id, text string) error {
	text, err := entryText(text)
	if err != nil {
		return err
	}
	return p.replaceEntry(id, text)
}

// Forget removes an entry.
func (p Project) Forget(id string) error { return p.replaceEntry(id, "") }

func (p Project) replaceEntry(id, text string) error {
	id = strings.ToLower(strings.Trim(id, "[] "))
	return p.changeMemory(func(m *memory) error {
		old, ok := m.find(id)
		if !ok {
			return fmt.Errorf("%w: %.20q; read %s/%s, where each entry starts with its id in brackets", ErrNoEntry, id, Folder, memoryFile)
		}
		m.edit(id, old.text, text)
		return nil
	})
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

// loadMemory also returns the bytes of memory.md, which are nil if it is missing.
func (p Project) loadMemory() (memory, []byte, error) {
	raw, err := p.readMemoryFile()
	if err != nil {
		return memory{}, nil, err
	}
	copied, err := p.readMemoryCopy()
	if err != nil {
		return memory{}, nil, err
	}
	// The edits only mend old copies, so the memory works without them.
	edits, err := journal.Load[[]memoryEdit](p.memoryEditsPath())
	if errors.Is(err, journal.ErrNewerFormat) {
		return memory{}, nil, err
	}
	missing, inGit := raw == nil, p.gitHoldsMemory(raw == nil)
	if !missing && !inGit {
		return parseMemory(text.Decode(raw), edits), raw, nil
	}
	m := parseMemory(copied, nil)
	m.edits, m.inGit, m.gitsText, m.textChanged = edits, inGit, parseMemory(text.Decode(raw), nil).text, true
	return m, raw, nil
}

func (p Project) readMemoryFile() ([]byte, error) {
	if err := p.refuseLinks(memoryFile); err != nil {
		return nil, err
	}
	raw, err := p.read(memoryFile, maxMemoryFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return raw, err
}

// changeMemory applies change to the file as it is now, and starts over if the
// user saves it meanwhile. The lock orders AutoDev's own writers; editors take none.
func (p Project) changeMemory(change func(*memory) error) error {
	if err := errors.Join(p.prepareWrite(memoryFile), p.MakeDir()); err != nil {
		return err
	}
	lock := flock.New(p.memoryLockPath())
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock the memory: %w", err)
	}
	defer func() { _ = lock.Close() }()
	// Or else the next baseline would commit them.
	if err := errors.Join(journal.RemoveTemporaries(p.MemoryPath()), journal.RemoveTemporaries(p.userPath(ignoreFile))); err != nil {
		return err
	}
	const attempts = 10
	for range attempts {
		if err := p.tryMemoryChange(change); !errors.Is(err, errMemoryMoved) {
			return err
		}
	}
	return errMemoryMoved
}

var errMemoryMoved = errors.New("another program keeps changing " + Folder + "/" + memoryFile + "; try again")

func (p Project) tryMemoryChange(change func(*memory) error) error {
	m, raw, err := p.loadMemory()
	if err != nil {
		return err
	}
	size := len(m.text)
	if err := change(&m); err != nil {
		return err
	}
	if len(m.text) > max(size, maxMemoryBytes) {
		return fmt.Errorf("the memory would be %d bytes, over the limit of %s; forget or shorten some entries first", len(m.text), words.Size(maxMemoryBytes))
	}
	text := m.render()
	if !m.inGit {
		if err := p.ignoreMemory(); err != nil {
			return err
		}
		if m.textChanged {
			if err := p.swapMemoryFile(raw, text); err != nil {
				return err
			}
		}
		m.markWritten()
	}
	if err := p.writeMemoryCopy(text); err != nil || !m.editsChanged {
		return err
	}
	return journal.Store(p.memoryEditsPath(), m.edits[min(m.firstUnwritten(), max(len(m.edits)-keptEdits, 0)):])
}

// swapMemoryFile replaces the file if it still holds old.
func (p Project) swapMemoryFile(old []byte, next string) error {
	if next != "" && bytes.HasPrefix(old, []byte(text.ByteOrderMark)) {
		next = text.ByteOrderMark + next
	}
	return journal.WriteFileIf(p.MemoryPath(), []byte(next), p.permOf(memoryFile), func() error {
		now, err := p.readMemoryFile()
		if err == nil && !bytes.Equal(now, old) {
			return errMemoryMoved
		}
		return err
	})
}
