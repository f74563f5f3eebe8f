package disk

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// ReadFlags open a file of the work tree.
const ReadFlags = os.O_RDONLY

// Folder is one whose files are being looked at.
type Folder struct{ Path string }

// OpenFolder returns what the caller must Close.
func OpenFolder(path string) (Folder, error) { return Folder{path}, nil }

// Stat is Lstat for a name in the folder.
func (f Folder) Stat(name string) (Stat, error) {
	return Lstat(filepath.Join(f.Path, name))
}

// File is open for reading.
type File struct{ opened *os.File }

// Open returns a file in the folder, which the caller must Close.
func (f Folder) Open(name string) (File, error) {
	opened, err := os.Open(filepath.Join(f.Path, name))
	return File{opened}, err
}

// Stat goes by the name, as Open may have followed a symlink.
func (f File) Stat() (Stat, error) { return Lstat(f.opened.Name()) }

// Fill reads as much as content holds, or fails with io.EOF.
func (f File) Fill(content []byte) error {
	_, err := f.opened.ReadAt(content, 0)
	return err
}

// Close frees the file.
func (f File) Close() { _ = f.opened.Close() }

// Close frees the folder.
func (Folder) Close() {}

// Lstat does not follow a symlink.
func Lstat(path string) (Stat, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return Stat{}, err
	}
	modified := info.ModTime().UnixNano()
	stat := Stat{Mode: filemode.Regular, Size: info.Size(), Modified: modified, Changed: modified}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		stat.Mode = filemode.Symlink
	case info.IsDir():
		stat.Mode = filemode.Dir
	}
	return stat, nil
}

// SyncFile does nothing: Windows cannot sync a file that is read-only, as git's objects are.
func SyncFile(string) error { return nil }

// ChangeTime is Stat.Changed for what os.Lstat has returned.
func ChangeTime(info fs.FileInfo) int64 { return info.ModTime().UnixNano() }
