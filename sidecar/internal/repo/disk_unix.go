//go:build unix

package repo

import (
	"errors"
	"io/fs"
	"os"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sys/unix"

	"autodev/sidecar/internal/journal"
)

// readFlags keep a file that has just become a FIFO or a symlink from being read.
const readFlags = os.O_RDONLY | unix.O_NONBLOCK | unix.O_NOFOLLOW

func statPath(path string) (fileStat, error) { return statAt(unix.AT_FDCWD, path) }

// openedFolder spares the kernel a walk from the root for each file in it.
type openedFolder struct {
	path       string
	descriptor int
}

func openFolder(path string) (openedFolder, error) {
	for {
		descriptor, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		switch {
		case err == nil:
			return openedFolder{path, descriptor}, nil
		case errors.Is(err, unix.EINTR):
			continue
		case errors.Is(err, unix.ELOOP):
			err = unix.ENOTDIR // it has become a symlink
		}
		return openedFolder{}, &fs.PathError{Op: "open", Path: path, Err: err}
	}
}

func (f openedFolder) stat(name string) (fileStat, error) { return statAt(f.descriptor, name) }

func (f openedFolder) close() { _ = unix.Close(f.descriptor) }

func statAt(dir int, name string) (fileStat, error) {
	var raw unix.Stat_t
	err := unix.Fstatat(dir, name, &raw, unix.AT_SYMLINK_NOFOLLOW)
	for err != nil && errors.Is(err, unix.EINTR) {
		err = unix.Fstatat(dir, name, &raw, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil {
		return fileStat{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	stat := fileStat{
		size: raw.Size, modified: raw.Mtim.Nano(), changed: raw.Ctim.Nano(),
		device: uint32(raw.Dev), inode: uint32(raw.Ino), owner: raw.Uid, group: raw.Gid,
	}
	switch raw.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		stat.mode = filemode.Dir
	case unix.S_IFLNK:
		stat.mode = filemode.Symlink
	case unix.S_IFREG:
		stat.mode = filemode.Regular
		if raw.Mode&unix.S_IXUSR != 0 {
			stat.mode = filemode.Executable
		}
	}
	return stat, nil
}

// syncFile works on a file that is read-only, as git's objects are.
func syncFile(path string) error { return journal.SyncDir(path) }
