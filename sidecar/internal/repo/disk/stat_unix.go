//go:build unix

package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sys/unix"

	"autodev/sidecar/internal/journal"
)

// ReadFlags keep a file that has just become a FIFO or a symlink from being read.
const ReadFlags = os.O_RDONLY | unix.O_NONBLOCK | unix.O_NOFOLLOW

// Lstat does not follow a symlink.
func Lstat(path string) (Stat, error) { return statAt(unix.AT_FDCWD, path) }

// Folder spares the kernel a walk from the root for each file in it.
type Folder struct {
	Path       string
	descriptor int
}

// OpenFolder returns what the caller must Close.
func OpenFolder(path string) (Folder, error) {
	descriptor, err := uninterrupted(func() (int, error) {
		return unix.Open(path, toLookInside|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	})
	switch {
	case err == nil:
		return Folder{path, descriptor}, nil
	case errors.Is(err, unix.ELOOP):
		err = unix.ENOTDIR // it has become a symlink
	}
	return Folder{}, &fs.PathError{Op: "open", Path: path, Err: err}
}

// Stat is Lstat for a name in the folder.
func (f Folder) Stat(name string) (Stat, error) { return statAt(f.descriptor, name) }

// File is open for reading. That takes half the system calls that an os.File makes.
type File struct {
	name       string
	descriptor int
}

// Open returns a file in the folder, which the caller must Close.
func (f Folder) Open(name string) (File, error) {
	descriptor, err := uninterrupted(func() (int, error) { return unix.Openat(f.descriptor, name, ReadFlags|unix.O_CLOEXEC, 0) })
	if err != nil {
		return File{}, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return File{name, descriptor}, nil
}

// Stat needs no search for the name.
func (f File) Stat() (Stat, error) {
	var raw unix.Stat_t
	if err := unix.Fstat(f.descriptor, &raw); err != nil {
		return Stat{}, &fs.PathError{Op: "stat", Path: f.name, Err: err}
	}
	return statOf(&raw), nil
}

// Fill reads as much as content holds, or fails with io.EOF.
func (f File) Fill(content []byte) error {
	for len(content) > 0 {
		n, err := uninterrupted(func() (int, error) { return unix.Read(f.descriptor, content) })
		if err != nil {
			return &fs.PathError{Op: "read", Path: f.name, Err: err}
		} else if n == 0 {
			return io.EOF
		}
		content = content[n:]
	}
	return nil
}

// Close frees the file.
func (f File) Close() { _ = unix.Close(f.descriptor) }

// uninterrupted makes a system call again if a signal cut it short.
func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}

// Close frees the folder.
func (f Folder) Close() { _ = unix.Close(f.descriptor) }

func statAt(dir int, name string) (Stat, error) {
	var raw unix.Stat_t
	_, err := uninterrupted(func() (int, error) { return 0, lstatAt(dir, name, &raw) })
	if err != nil {
		return Stat{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	return statOf(&raw), nil
}

func statOf(raw *unix.Stat_t) Stat {
	stat := Stat{
		Size: raw.Size, Modified: raw.Mtim.Nano(), Changed: raw.Ctim.Nano(),
		Device: uint32(raw.Dev), Inode: uint32(raw.Ino), Owner: raw.Uid, Group: raw.Gid,
	}
	switch raw.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		stat.Mode = filemode.Dir
	case unix.S_IFLNK:
		stat.Mode = filemode.Symlink
	case unix.S_IFREG:
		stat.Mode = filemode.Regular
		if raw.Mode&unix.S_IXUSR != 0 {
			stat.Mode = filemode.Executable
		}
	}
	return stat
}

// SyncFile works on a file that is read-only, as git's objects are.
func SyncFile(path string) error { return journal.SyncDir(path) }
