package restore

import (
	"io/fs"
	"os"
	"path"

	"autodev/sidecar/internal/repo/disk"
)

// cursor keeps the folder of the last path open. Paths come in order, so that spares
// nearly all of them a walk from the top. It is not safe for concurrent use.
type cursor struct {
	root *os.Root
	dir  string
	open *os.Root
	// file is the same folder, for the calls that a Root lacks.
	file *os.File
}

// enter opens the folder that holds a path, and makes sure that no symlink leads to it.
func (c *cursor) enter(name string) error {
	dir := path.Dir(name)
	if c.open != nil && c.dir == dir {
		return nil
	}
	c.close()
	for above := range disk.Parents(name) {
		if info, err := c.root.Lstat(above); err != nil || !info.IsDir() {
			return changedError(above)
		}
	}
	open, err := c.root.OpenRoot(dir)
	if err == nil {
		c.dir, c.open = dir, open
	}
	return err
}

func (c *cursor) lstat(name string) (fs.FileInfo, error) {
	if err := c.enter(name); err != nil {
		return nil, err
	}
	return c.open.Lstat(path.Base(name))
}

// close leaves the cursor ready for another path.
func (c *cursor) close() {
	if c.open != nil {
		_ = c.open.Close() // nothing is written through either
	}
	if c.file != nil {
		_ = c.file.Close()
	}
	c.open, c.file = nil, nil
}
