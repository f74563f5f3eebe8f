//go:build unix

package restore

import (
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// move renames a path in the cursor's folder to one in the folder of to.
func (c *cursor) move(name string, to *cursor, newName string) (err error) {
	for _, each := range []*cursor{c, to} {
		if each.file == nil {
			if each.file, err = each.open.Open("."); err != nil {
				return err
			}
		}
	}
	if err := unix.Renameat(int(c.file.Fd()), path.Base(name), int(to.file.Fd()), path.Base(newName)); err != nil {
		return &os.LinkError{Op: "rename", Old: name, New: newName, Err: err}
	}
	return nil
}
