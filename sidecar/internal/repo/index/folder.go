package index

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"
)

// Folder is the part of the index that lies in one folder.
type Folder struct {
	records []Record // all that are under it, sorted
	start   int      // where its part of their paths begins

	// The children are found on demand, so that a scan's workers share that work.
	arranged sync.Once
	children []Child // sorted by name
}

// Child is a file or a folder, and in a conflict can be both.
type Child struct {
	Name   string
	File   *Record
	Folder *Folder
}

// IsTracked reports whether the index has anything of that name.
func (t Child) IsTracked() bool { return t.File != nil || t.Folder != nil }

// Children lists the children. Like Child, it takes nil for a folder that is not tracked.
func (t *Folder) Children() []Child {
	if t == nil {
		return nil
	}
	t.arranged.Do(t.arrange)
	return t.children
}

// Child finds a name, tracked or not.
func (t *Folder) Child(name string) Child {
	if i, ok := slices.BinarySearchFunc(t.Children(), name, func(c Child, name string) int { return strings.Compare(c.Name, name) }); ok {
		return t.children[i]
	}
	return Child{Name: name}
}

// ByName orders names.
func ByName(a, b Child) int { return strings.Compare(a.Name, b.Name) }

// arrange sorts the folder's records into its children.
func (t *Folder) arrange() {
	const usualChildren = 32
	found := make([]Child, 0, min(len(t.records), usualChildren))
	for rest := t.records; len(rest) > 0; {
		name, _, deeper := strings.Cut(rest[0].path[t.start:], "/")
		child, count := Child{Name: name, File: &rest[0]}, 1
		if deeper {
			prefix := rest[0].path[:t.start+len(name)+1]
			count = sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].path, prefix) })
			child = Child{Name: name, Folder: &Folder{records: rest[:count], start: len(prefix)}}
		}
		found, rest = append(found, child), rest[count:]
	}
	slices.SortStableFunc(found, ByName) // git puts the file "a.b" before the folder "a"
	t.children = found[:0]
	for _, child := range found {
		if last := len(t.children) - 1; last >= 0 && t.children[last].Name == child.Name {
			t.children[last].File, t.children[last].Folder = cmp.Or(child.File, t.children[last].File), child.Folder
		} else {
			t.children = append(t.children, child)
		}
	}
}
