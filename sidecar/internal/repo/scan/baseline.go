package scan

import (
	"context"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/index"
	"autodev/sidecar/internal/repo/objects"
)

// Names lists the paths that `git add -A` would stage, and those that are left out. It hashes no file.
func (r *Scanner) Names(ctx context.Context, v View) (paths []string, leftOut []protocol.LeftOut, err error) {
	found, err := r.scan(ctx, v, request{namesOnly: true, forBaseline: true})
	if err != nil {
		return nil, nil, err
	}
	for _, file := range flatten(nil, r.Dir.Prefix, found.top) {
		paths = append(paths, file.Name)
	}
	return paths, found.leftOut, nil
}

// Entries is the project's part of the index as `git add -A` would leave it.
// The files' content goes to batch, unless that is nil.
func (r *Scanner) Entries(ctx context.Context, v View, batch *objects.Batch) ([]*index.Entry, []protocol.LeftOut, error) {
	found, err := r.scan(ctx, v, request{batch: batch, forBaseline: true})
	if err != nil {
		return nil, nil, err
	}
	return index.KeepHidden(flatten(nil, r.Dir.Prefix, found.top), v.Index.Under(r.Dir.Prefix)), found.leftOut, nil
}

func flatten(files []*index.Entry, dir string, f *folder) []*index.Entry {
	for _, it := range f.items {
		if it.folder != nil {
			files = flatten(files, dir+it.name+"/", it.folder)
		} else {
			files = append(files, newEntry(dir+it.name, it))
		}
	}
	return files
}

func newEntry(path string, it item) *index.Entry {
	e := index.NewEntry(path, it.mode, it.hash)
	if stat := it.stat; it.settled && stat.Modified > 0 {
		e.ModifiedAt, e.CreatedAt, e.Size = time.Unix(0, stat.Modified), time.Unix(0, stat.Changed), uint32(stat.Size)
		e.Dev, e.Inode, e.UID, e.GID = stat.Device, stat.Inode, stat.Owner, stat.Group
	}
	return e
}
