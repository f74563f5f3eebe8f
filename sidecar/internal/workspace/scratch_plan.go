package workspace

import (
	"context"
	"encoding/binary"
	"io/fs"
	"slices"
	"strings"
	"time"

	"autodev/sidecar/internal/repo/disk"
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
		if f.info.IsDir() {
			p.add(name, item{Mode: fs.ModeDir | f.info.Mode().Perm() | 0o700})
		} else {
			p.add(name, item{Mode: f.info.Mode(), Version: versionOf(f.info, m.began)})
		}
	}
	if m.prefix != "" {
		p.add(strings.TrimSuffix(m.prefix, "/"), item{Mode: fs.ModeDir | 0o755})
	}
	top.Mode = fs.ModeDir | 0o755
	return top, p.folder(ctx, &top, &m.had.Top, "")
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

// versionOf matches no other if the file is so new that it could change again with the same stat.
func versionOf(info fs.FileInfo, now time.Time) string {
	changed := disk.ChangeTime(info)
	if !(disk.Stat{Changed: changed}).SettledBy(now.UnixNano()) {
		return now.String()
	}
	version := make([]byte, 0, 24)
	for _, number := range []int64{changed, info.ModTime().UnixNano(), info.Size()} {
		version = binary.LittleEndian.AppendUint64(version, uint64(number))
	}
	return string(version)
}

func (p planner) folder(ctx context.Context, it, had *item, name string) (err error) {
	if name == strings.TrimSuffix(p.prefix, "/") {
		it.From, it.Version = fromSnapshot, p.Files.Tree
	}
	if it.Items, err = p.inSnapshot(ctx, it, had); err != nil {
		return err
	}
	// Of two with one name, the snapshot's stays.
	if local := p.local[name]; len(local) > 0 {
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
			if err := p.folder(ctx, inner, was, nameIn(name, inner.Name)); err != nil {
				return err
			}
		} else if was.From == inner.From && was.Version == inner.Version && was.Mode == inner.Mode {
			inner.Stamp = was.Stamp
		}
	}
	return nil
}

// inSnapshot lists the folder's tree, which is read only if the last use had another.
func (p planner) inSnapshot(ctx context.Context, it, had *item) (items []item, err error) {
	if it.From != fromSnapshot || it.Version == "" {
		return nil, nil
	}
	if had.From == fromSnapshot && had.Version == it.Version {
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
