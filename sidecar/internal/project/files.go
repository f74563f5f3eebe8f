package project

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/text"
)

const maxParticipants = 100

// Files holds the goal, the config and the participants as text, by their
// slash-separated paths in .autodev/. Lines end in "\n", however they were saved.
type Files map[string]string

// SetUp reports whether the project has participants.
func (p Project) SetUp() bool {
	names, err := p.ParticipantFiles()
	// A folder that cannot be read is for Files to explain, not for Init to fill.
	return err != nil || len(names) > 0
}

// Files reads .autodev/ as it is now. A file that is missing is left out.
func (p Project) Files() (Files, error) {
	names, err := p.ParticipantFiles()
	if err != nil {
		return nil, err
	}
	files := Files{}
	var problems []error
	for _, name := range append([]string{GoalFile, ConfigFile}, names...) {
		switch text, err := p.ReadText(name); {
		case err == nil:
			files[name] = text
		case !errors.Is(err, fs.ErrNotExist):
			problems = append(problems, err)
		}
	}
	if err := errors.Join(append(problems, p.refuseMisnamed())...); err != nil {
		return nil, err
	}
	return files, nil
}

// ParticipantFiles lists the participants' files, sorted, by their paths in .autodev/.
func (p Project) ParticipantFiles() ([]string, error) {
	dir, err := p.open(participantsDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.Readdirnames(0)
	if err != nil {
		return nil, unreadable(participantsDir, err)
	}
	var names []string
	for _, entry := range entries {
		if isParticipantFile(entry) {
			names = append(names, participantsDir+"/"+entry)
		}
	}
	if len(names) > maxParticipants {
		return nil, problemf(participantsDir, 0, "holds %d participants; the limit is %d", len(names), maxParticipants)
	}
	slices.Sort(names)
	return names, nil
}

// isParticipantFile passes over what editors and macOS leave, such as .#builder.md and ._builder.md.
func isParticipantFile(name string) bool {
	return strings.EqualFold(path.Ext(name), ".md") && !strings.HasPrefix(name, ".")
}

func sizeLimit(name string) int64 {
	if name == GoalFile {
		return protocol.MaxGoalBytes
	}
	return config.MaxFileBytes
}

// ReadText reads a file in .autodev/ as Files does.
func (p Project) ReadText(name string) (string, error) {
	data, err := p.read(name, sizeLimit(name))
	if err != nil {
		return "", err
	}
	content := text.Normalize(data)
	return content, requireUTF8(name, content)
}

// readOrEmpty is ReadText for a file that may be missing.
func (p Project) readOrEmpty(name string) (string, error) {
	text, err := p.ReadText(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return text, err
}

// requireUTF8 refuses text that could reach a prompt or a shell only by guessing at it.
func requireUTF8(name, text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		switch {
		case !utf8.ValidString(line):
			return problemf(name, number, "this line is not UTF-8 text; save the file as UTF-8")
		case strings.ContainsRune(line, 0):
			return problemf(name, number, "this line holds a NUL character; remove it, or save the file as UTF-8")
		}
	}
	return nil
}

// Digest identifies the files' names and contents.
func (f Files) Digest() string {
	var all []byte
	for _, name := range f.names() {
		all = fmt.Appendf(all, "%d:%s%d:%s", len(name), name, len(f[name]), f[name])
	}
	sum := sha256.Sum256(all)
	return hex.EncodeToString(sum[:])
}

// ChangedSince lists what differs from old, sorted by path. Like every
// protocol.Change, the paths start from the project's folder: ".autodev/goal.md".
func (f Files) ChangedSince(old Files) (changes []protocol.Change) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(old.names(), f.names()...)))) {
		before, was := old[name]
		now, is := f[name]
		change := protocol.Change{Path: path.Join(Folder, name)}
		switch {
		case !was:
			change.Kind = protocol.Added
		case !is:
			change.Kind = protocol.Deleted
		case before != now:
			change.Kind = protocol.Modified
		default:
			continue
		}
		changes = append(changes, change)
	}
	return changes
}

func (f Files) names() []string { return slices.Sorted(maps.Keys(f)) }

// TeamDirs lists the folders that Files reads.
func (p Project) TeamDirs() []string { return []string{p.UserPath(""), p.UserPath(participantsDir)} }
