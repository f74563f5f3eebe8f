package workspace

import (
	"context"
	"io/fs"
	"slices"
	"strings"
)

// planner works out a Copy's inventory. It does not look at the copy.
type planner struct {
	*copying
	// local has the items that come from the checkout, by the name of their folder.
	local map[string][]item
}

// plan lists what the copy must hold. An item that the last use had too keeps its stamp.
func (m *copying) plan(ctx context.Context) (top item, err error) {
	p := planner{m, map[string][]item{"": nil}}
	for name, f := range m.local {
		p.add(name, m.itemFor(f))
	}
	if m.prefix != "" {
		p.add(strings.TrimSuffix(m.prefix, "/"), item{Mode: fs.ModeDir | 0o755})
	}
	top.Mode = fs.ModeDir | 0o755
	return top, p.folder(ctx, &top, &m.had.Top, "", false)
}

func (m *copying) itemFor(f file) item {
	stat := statOf(f.info)
	version := versionOf(stat)
	it := item{Mode: f.info.Mode(), Version: string(version[:])}
	if !stat.SettledBy(m.began.UnixNano()) { // it could change again with the same stat, so it must match nothing
		it.Version = m.began.String()
	}
	if f.info.IsDir() {
		it.Mode = fs.ModeDir | it.Mode.Perm() | 0o700
		if m.hasAdditions || f.within == "" { // its stat does not tell what it holds in the copy
			it.Version = ""
		}
	}
	return it
}

// add also adds the folders above name.
func (p planner) add(name string, it item) {
	cut := strings.LastIndexByte(name, '/')
	folder := name[:max(cut, 0)]
	it.Name = name[cut+1:]
	others, known := p.local[folder]
	p.local[folder] = append(others, it)
	if _, comes := p.copying.local[folder]; !known && !comes {
		p.add(folder, item{Mode: fs.ModeDir | 0o755})
	}
}

func (p planner) folder(ctx context.Context, it, had *item, name string, unchanged bool) (err error) {
	if name == strings.TrimSuffix(p.prefix, "/") {
		it.From, it.Version = fromSnapshot, p.Files.Tree
	}
	unchanged = unchanged || p.unchanged[name]
	if unchanged && it.From == fromCheckout || len(p.local[name]) == 0 && it.hasOnlyFilesOf(had) {
		it.Items, it.Stamp = had.Items, had.Stamp
		return nil
	}
	if it.Items, err = p.inSnapshot(ctx, it, had); err != nil {
		return err
	}
	local := p.local[name]
	if unchanged {
		local = had.Items
	}
	if len(local) > 0 { // Of two with one name, the snapshot's stays.
		it.Items = append(it.Items, local...)
		slices.SortStableFunc(it.Items, byName)
		it.Items = slices.CompactFunc(it.Items, func(a, b item) bool { return a.Name == b.Name })
	}
	sameNames := slices.EqualFunc(it.Items, had.Items, func(a, b item) bool { return a.Name == b.Name })
	if it.Stamp = (copyStamp{}); sameNames && had.Mode == it.Mode {
		it.Stamp = had.Stamp
	}
	for i := range it.Items {
		var was *item
		inner := &it.Items[i]
		if sameNames {
			was = &had.Items[i]
		} else {
			was = had.find(inner.Name)
		}
		if inner.Mode.IsDir() {
			if err := p.folder(ctx, inner, was, nameIn(name, inner.Name), unchanged); err != nil {
				return err
			}
		} else if was.From == inner.From && was.Version == inner.Version && was.Mode == inner.Mode {
			inner.Stamp = was.Stamp
		}
	}
	return nil
}

// hasOnlyFilesOf reports whether had is the same tree, with no folder and nothing else in it.
func (it *item) hasOnlyFilesOf(had *item) bool {
	isOther := func(inner item) bool { return inner.From != fromSnapshot || inner.Mode.IsDir() }
	return it.isSameTree(had) && !slices.ContainsFunc(had.Items, isOther)
}

func (it *item) isSameTree(had *item) bool {
	return it.From == fromSnapshot && had.From == fromSnapshot && had.Version == it.Version
}

// inSnapshot lists the folder's tree, which is read only if the last use had another.
func (p planner) inSnapshot(ctx context.Context, it, had *item) (items []item, err error) {
	if it.From != fromSnapshot || it.Version == "" {
		return nil, nil
	}
	if it.isSameTree(had) {
		return slices.DeleteFunc(slices.Clone(had.Items), func(inner item) bool { return inner.From != fromSnapshot }), nil
	}
	entries, err := p.Repo.Folder(ctx, it.Version)
	for name, entry := range entries {
		inner := item{Name: name, From: fromSnapshot, Version: entry.Hash}
		if inner.Mode, _ = entry.Mode.ToOSFileMode(); inner.Mode.IsDir() { // a tree has only modes that are known
			inner.Mode = fs.ModeDir | 0o755
		}
		if entry.IsLink() { // a submodule that is not checked out is an empty folder
			inner.Version = ""
		}
		items = append(items, inner)
	}
	slices.SortFunc(items, byName)
	return items, err
}
