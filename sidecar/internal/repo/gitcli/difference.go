package gitcli

import (
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
)

// Entry is a file, a symlink or a link in a tree. The zero Entry is absent.
type Entry struct {
	Mode filemode.FileMode
	Hash string
}

// NewEntry is absent for the empty mode, whatever the hash.
func NewEntry(mode filemode.FileMode, hash string) Entry {
	if mode == filemode.Empty {
		return Entry{}
	}
	return Entry{mode, hash}
}

func parseEntry(mode, hash string) Entry {
	parsed, _ := filemode.New(mode) // git wrote it
	return NewEntry(parsed, hash)
}

// IsLink reports whether the entry is what git records of an inner repository: one
// commit, and none of its files. A submodule is a link that .gitmodules names.
func (e Entry) IsLink() bool { return e.Mode == filemode.Submodule }

// Difference is a path that differs between two trees, or between a commit and all its parents.
type Difference struct {
	Path     string
	From, To Entry
	// Commit is set in the second case. From is then in its first parent, and Merged has the hash in each other that has the path.
	Commit string
	Merged []string
}

// Olds lists the hashes of the earlier versions.
func (d Difference) Olds() []string {
	if d.From == (Entry{}) {
		return d.Merged
	}
	return slices.Concat([]string{d.From.Hash}, d.Merged)
}

// IsAdded reports whether there is no earlier version.
func (d Difference) IsAdded() bool { return d.From == Entry{} && d.Merged == nil }

// IsDeleted reports whether there is no later one.
func (d Difference) IsDeleted() bool { return d.To == Entry{} }

// Change is the difference as a user sees it.
func (d Difference) Change() protocol.Change { return ChangeOf(d.Path, !d.IsAdded(), !d.IsDeleted()) }

// ChangeOf is the change of a path that was there before, is there now, or both.
func ChangeOf(path string, was, is bool) protocol.Change {
	switch {
	case !was:
		return protocol.Change{Path: path, Kind: protocol.Added}
	case !is:
		return protocol.Change{Path: path, Kind: protocol.Deleted}
	}
	return protocol.Change{Path: path, Kind: protocol.Modified}
}

// ChangesOf lists the Change of each difference.
func ChangesOf(all []Difference) (changes []protocol.Change) {
	for _, d := range all {
		changes = append(changes, d.Change())
	}
	return changes
}

// PathsOf lists their paths.
func PathsOf(all []Difference) (paths []string) {
	for _, d := range all {
		paths = append(paths, d.Path)
	}
	return paths
}
