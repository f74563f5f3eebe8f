package repo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// sharing is core.sharedRepository: who else may use the files that git makes.
// The zero value leaves that to the umask.
type sharing struct {
	bits  fs.FileMode
	exact bool // bits replace the umask's choice, and are not added to it
}

func sharingOf(settings config) sharing {
	switch value := strings.ToLower(settings.text("core.sharedrepository")); value {
	case "group", "true", "yes", "on", "1":
		return sharing{bits: 0o660}
	case "all", "world", "everybody", "2":
		return sharing{bits: 0o664}
	default:
		bits, _ := strconv.ParseUint(value, 8, 9) // "umask" and "false" give 0
		return sharing{bits: fs.FileMode(bits) & 0o666, exact: bits != 0}
	}
}

// apply gives a new file or folder the permissions that git would.
func (s sharing) apply(path string) error {
	if s.bits == 0 {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	mode := s.bits
	if info.Mode()&0o200 == 0 {
		mode &^= 0o222
	}
	if !s.exact {
		mode |= info.Mode().Perm()
	}
	if info.IsDir() {
		mode |= mode&0o444>>2 | fs.ModeSetgid
	}
	if mode == info.Mode()&(fs.ModePerm|fs.ModeSetgid) {
		return nil
	}
	// What another user owns was shared by them.
	if err := os.Chmod(path, mode); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// makeFolder makes a folder and those above it.
func (s sharing) makeFolder(dir string) error {
	if exists(dir) || dir == filepath.Dir(dir) {
		return nil
	}
	if err := s.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, folderPermissions); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return s.apply(dir)
}
