package gitdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"autodev/sidecar/internal/repo/disk"
)

// Sharing is core.sharedRepository: who else may use the files that git makes.
// The zero value leaves that to the umask.
type Sharing struct {
	bits  fs.FileMode
	exact bool // bits replace the umask's choice, and are not added to it
}

// ParseSharing reads a value of core.sharedRepository.
func ParseSharing(value string) Sharing {
	switch value = strings.ToLower(value); value {
	case "group", "true", "yes", "on", "1":
		return Sharing{bits: 0o660}
	case "all", "world", "everybody", "2":
		return Sharing{bits: 0o664}
	default:
		bits, _ := strconv.ParseUint(value, 8, 9) // "umask" and "false" give 0
		return Sharing{bits: fs.FileMode(bits) & 0o666, exact: bits != 0}
	}
}

// Apply gives a new file or folder the permissions that git would.
func (s Sharing) Apply(path string) error {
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

// MakeFolder makes a folder and those above it.
func (s Sharing) MakeFolder(dir string) error {
	if disk.Exists(dir) || dir == filepath.Dir(dir) {
		return nil
	}
	if err := s.MakeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, folderPermissions); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return s.Apply(dir)
}
