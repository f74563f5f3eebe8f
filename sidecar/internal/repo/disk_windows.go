package repo

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

const readFlags = os.O_RDONLY

type openedFolder struct{ path string }

func openFolder(path string) (openedFolder, error) { return openedFolder{path}, nil }

func (f openedFolder) stat(name string) (fileStat, error) {
	return statPath(filepath.Join(f.path, name))
}

func (openedFolder) close() {}

func statPath(path string) (fileStat, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return fileStat{}, err
	}
	modified := info.ModTime().UnixNano()
	stat := fileStat{mode: filemode.Regular, size: info.Size(), modified: modified, changed: modified}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		stat.mode = filemode.Symlink
	case info.IsDir():
		stat.mode = filemode.Dir
	}
	return stat, nil
}

// syncFile does nothing: Windows cannot sync a file that is read-only, as git's objects are.
func syncFile(string) error { return nil }
