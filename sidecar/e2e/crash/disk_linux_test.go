package crash

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// disk knows what a power cut would take, at the worst that POSIX allows: all
// that was written since a file's last sync, and every change to a folder's
// names since the folder's.
type disk struct {
	// contents has, for each file with unsynced writes, what it held before them.
	contents map[string]string
	// names has, for each name with an unsynced change, what it led to before.
	names map[string]synced
}

type synced struct {
	exists, isFolder bool
	content          string
}

func newDisk() *disk { return &disk{contents: map[string]string{}, names: map[string]synced{}} }

// before notes a call that is about to be made.
func (d *disk) before(c call) {
	switch c.op {
	case opWrite, opTruncate:
		if _, dirty := d.contents[c.path]; !dirty {
			d.contents[c.path] = read(c.path)
		}
	case opSync:
		delete(d.contents, c.path)
		maps.DeleteFunc(d.names, func(path string, _ synced) bool { return filepath.Dir(path) == c.path })
	case opCreate, opMkdir, opLink:
		d.keepName(c.path)
	case opRemove:
		d.keepName(c.path)
		delete(d.contents, c.path)
	case opRename:
		d.keepName(c.from)
		d.keepName(c.path)
		delete(d.contents, c.path)
		if content, dirty := d.contents[c.from]; dirty {
			d.contents[c.path] = content
			delete(d.contents, c.from)
		}
	}
}

func (d *disk) keepName(path string) {
	if _, kept := d.names[path]; kept {
		return
	}
	info, err := os.Lstat(path)
	if err != nil {
		d.names[path] = synced{}
		return
	}
	content, dirty := d.contents[path]
	if !dirty {
		content = read(path)
	}
	d.names[path] = synced{exists: true, isFolder: info.IsDir(), content: content}
}

// cutPower drops what was not synced, but for half of each append, which is left torn.
func (d *disk) cutPower() (err error) {
	for path, content := range d.contents {
		if added, appended := strings.CutPrefix(read(path), content); appended {
			content += added[:len(added)/2]
		}
		if _, missing := os.Lstat(path); missing == nil {
			err = errors.Join(err, os.Chmod(path, 0o600), os.WriteFile(path, []byte(content), 0o600))
		}
	}
	for path, was := range d.names {
		if was.isFolder {
			continue
		}
		err = errors.Join(err, os.RemoveAll(path))
		if was.exists {
			if failed := os.WriteFile(path, []byte(was.content), 0o600); !errors.Is(failed, fs.ErrNotExist) { // its folder may be lost too
				err = errors.Join(err, failed)
			}
		}
	}
	*d = *newDisk()
	return err
}
