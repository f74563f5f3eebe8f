//go:build unix

package repo

import (
	"errors"
	"io/fs"
	"os"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sys/unix"
)

// readFlags keep a file that has just become a FIFO or a symlink from being read.
const readFlags = os.O_RDONLY | unix.O_NONBLOCK | unix.O_NOFOLLOW

func statPath(path string) (fileStat, error) { return statAt(unix.AT_FDCWD, path) }

// statIn spares the kernel a walk from the root for each file.
func statIn(dir *os.File, name string) (fileStat, error) { return statAt(int(dir.Fd()), name) }

func statAt(dir int, name string) (fileStat, error) {
	var raw unix.Stat_t
	err := unix.Fstatat(dir, name, &raw, unix.AT_SYMLINK_NOFOLLOW)
	for errors.Is(err, unix.EINTR) {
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

func syncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	// Some shared and network file systems cannot sync a folder.
	if err := dir.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
