//go:build unix

package restore

import (
	"errors"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// move renames a path in the cursor's folder to one in the folder of to.
func (c *cursor) move(name string, to *cursor, newName string) error {
	from, fromErr := c.descriptor()
	into, intoErr := to.descriptor()
	if err := errors.Join(fromErr, intoErr); err != nil {
		return err
	}
	if err := unix.Renameat(from, path.Base(name), into, path.Base(newName)); err != nil {
		return &os.LinkError{Op: "rename", Old: name, New: newName, Err: err}
	}
	return nil
}

func (c *cursor) descriptor() (_ int, err error) {
	if c.file == nil {
		c.file, err = c.open.Open(".")
	}
	return int(c.file.Fd()), err
}
