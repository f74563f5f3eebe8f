package repo

import (
	"cmp"
	"slices"
	"strings"
)

// trackedFolder is the part of the index that lies in one folder.
type trackedFolder struct {
	children []trackedName // sorted by name
}

// trackedName is a file or a folder, and in a conflict can be both.
type trackedName struct {
	name   string
	file   *record
	folder *trackedFolder
}

func (t trackedName) isTracked() bool { return t.file != nil || t.folder != nil }

func (t *trackedFolder) names() []trackedName {
	if t == nil {
		return nil
	}
	return t.children
}

func (t *trackedFolder) child(name string) trackedName {
	if i, ok := slices.BinarySearchFunc(t.names(), name, func(c trackedName, name string) int { return strings.Compare(c.name, name) }); ok {
		return t.children[i]
	}
	return trackedName{name: name}
}

func byName(a, b trackedName) int { return strings.Compare(a.name, b.name) }

// folderBuilder arranges sorted records into folders.
type folderBuilder struct {
	records []record      // those not yet placed
	open    []trackedName // the children of the folders under way
}

// build takes the leading records that are under prefix.
func (b *folderBuilder) build(prefix string) *trackedFolder {
	start := len(b.open)
	for len(b.records) > 0 && strings.HasPrefix(b.records[0].path, prefix) {
		next := &b.records[0]
		name, _, deeper := strings.Cut(next.path[len(prefix):], "/")
		child := trackedName{name: name}
		if deeper {
			child.folder = b.build(next.path[:len(prefix)+len(name)+1])
		} else {
			child.file, b.records = next, b.records[1:]
		}
		b.open = append(b.open, child)
	}
	found := b.open[start:]
	b.open = b.open[:start]
	slices.SortStableFunc(found, byName) // git puts the file "a.b" before the folder "a"
	children := make([]trackedName, 0, len(found))
	for _, child := range found {
		if last := len(children) - 1; last >= 0 && children[last].name == child.name {
			children[last].file, children[last].folder = cmp.Or(child.file, children[last].file), child.folder
		} else {
			children = append(children, child)
		}
	}
	return &trackedFolder{children: children}
}
