package index

import (
	"cmp"
	"slices"
	"strings"
)

// Folder is the part of the index that lies in one folder.
type Folder struct {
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

// folderBuilder arranges sorted records into folders.
type folderBuilder struct {
	records []Record // those not yet placed
	open    []Child  // the children of the folders under way
}

// build takes the leading records that are under prefix.
func (b *folderBuilder) build(prefix string) *Folder {
	start := len(b.open)
	for len(b.records) > 0 && strings.HasPrefix(b.records[0].path, prefix) {
		next := &b.records[0]
		name, _, deeper := strings.Cut(next.path[len(prefix):], "/")
		child := Child{Name: name}
		if deeper {
			child.Folder = b.build(next.path[:len(prefix)+len(name)+1])
		} else {
			child.File, b.records = next, b.records[1:]
		}
		b.open = append(b.open, child)
	}
	found := b.open[start:]
	b.open = b.open[:start]
	slices.SortStableFunc(found, ByName) // git puts the file "a.b" before the folder "a"
	children := make([]Child, 0, len(found))
	for _, child := range found {
		if last := len(children) - 1; last >= 0 && children[last].Name == child.Name {
			children[last].File, children[last].Folder = cmp.Or(child.File, children[last].File), child.Folder
		} else {
			children = append(children, child)
		}
	}
	return &Folder{children: children}
}
