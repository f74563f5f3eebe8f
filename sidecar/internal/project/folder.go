package project

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/words"
)

// The user's files are as readable as the rest of their repository.
const (
	userFilePerm = 0o644
	userDirPerm  = 0o755
)

// open opens a file or folder in .autodev/. A link may lead elsewhere in the
// project but not out of it, where it could put a secret into a prompt.
func (p Project) open(name string) (*os.File, error) {
	// Opening a named pipe would block.
	if info, err := os.Stat(p.UserPath(name)); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil, problemf(name, 0, "is not an ordinary file; replace it with one")
	}
	file, err := os.OpenInRoot(p.Root, filepath.Join(Folder, filepath.FromSlash(name)))
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if link := p.refuseLinks(name); link != nil {
		return nil, link
	}
	return nil, unreadable(name, err)
}

// read returns the bytes of a file in .autodev/, unless it is over limit.
func (p Project) read(name string, limit int64) ([]byte, error) {
	file, err := p.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, unreadable(name, err)
	}
	if info.Size() > limit {
		return nil, TooLarge(name, info.Size(), limit)
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, unreadable(name, err)
	}
	return data, nil
}

// ReadUnlinked returns the bytes of a file in .autodev/ that no link leads to; nil if it is missing.
func (p Project) ReadUnlinked(name string, limit int64) ([]byte, error) {
	if err := p.refuseLinks(name); err != nil {
		return nil, err
	}
	data, err := p.read(name, limit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// WriteText replaces a file in .autodev/.
func (p Project) WriteText(name, text string) error {
	return p.WriteTextIf(name, text, func() error { return nil })
}

// WriteTextIf is WriteText, unless check fails just before the file is replaced.
func (p Project) WriteTextIf(name, text string, check func() error) error {
	if err := p.PrepareWrite(name); err != nil {
		return err
	}
	perm := fs.FileMode(userFilePerm)
	if info, err := os.Stat(p.UserPath(name)); err == nil {
		perm = info.Mode().Perm()
	}
	return journal.WriteFileIf(p.UserPath(name), []byte(text), perm, check)
}

// PrepareWrite makes the folders of a file in .autodev/, unless the file may not be written.
func (p Project) PrepareWrite(name string) error {
	if isMachineFolder(p.UserPath(""), p.Home()) && p.refuseLinks("") == nil {
		return fmt.Errorf("%s holds AutoDev's own records, so %s cannot be a project; run this inside a repository", p.UserPath(""), p.Root)
	}
	if err := cmp.Or(p.CheckInPlace(), p.refuseLinks(name)); err != nil {
		return err
	}
	return os.MkdirAll(filepath.Dir(p.UserPath(name)), userDirPerm)
}

// refuseLinks fails if name, or a folder from it up to .autodev/, is a link.
// Even one that stays in the project could aim a write at .git/ or at source.
func (p Project) refuseLinks(name string) error {
	for name = path.Clean(name); ; name = path.Dir(name) {
		if _, err := os.Readlink(p.UserPath(name)); err == nil {
			return problemf(name, 0, "is a link, which AutoDev will not follow here; replace it with a copy of what it points to")
		}
		if name == "." {
			return nil
		}
	}
}

func unreadable(name string, err error) error {
	return problemf(name, 0, "cannot be read: %v", cause(err))
}

// cause drops the call and the path from an error, for a message that names the place itself.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// problemf describes a fault in the file of .autodev/ called name.
func problemf(name string, line int, format string, args ...any) error {
	return config.Problemf(path.Join(Folder, name), line, format, args...)
}

// TooLarge refuses a file in .autodev/ for its size.
func TooLarge(name string, size, limit int64) error {
	return problemf(name, 0, "%d bytes is over the limit of %s; shorten it, or move the detail to a file that it names", size, words.Size(limit))
}
