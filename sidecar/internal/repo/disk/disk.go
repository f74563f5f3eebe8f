// Package disk looks at files the way git does: by their stat, and with a path
// that leads through a file counted as absent. It knows no repository.
package disk

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/text"
)

// Segments splits a path such as "apps/web/" into its names.
func Segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// Parents yields the folders above a slash-separated path, the nearest first, less the root.
func Parents(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			if !yield(dir) {
				return
			}
		}
	}
}

// RealPath is absolute, and has no symlink in it.
func RealPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// RelativeTo starts a path at dir, unless it is absolute.
func RelativeTo(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Open opens a file to read. It refuses a FIFO, at which os.Open would wait for ever.
func Open(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		err = fmt.Errorf("%s is a named pipe, and not a file; remove it", path)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// ReadFile is os.ReadFile by way of Open.
func ReadFile(path string) ([]byte, fs.FileInfo, error) {
	file, info, err := Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(file)
	return content.Bytes(), info, err
}

// ReadText reads one of git's text files. One that is absent reads as empty.
func ReadText(path string) (string, error) {
	data, _, err := ReadFile(path)
	return AsText(data), UnlessAbsent(err)
}

// AsText drops a byte-order mark, and turns CRLF into LF. Like git, it decodes no UTF-16.
func AsText(data []byte) string {
	return strings.ReplaceAll(strings.TrimPrefix(string(data), text.ByteOrderMark), "\r\n", "\n")
}

// Exists is true of a broken symlink too.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsAbsent reports whether an error means that no file is at a path.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR)
}

// UnlessAbsent drops an error that IsAbsent.
func UnlessAbsent(err error) error {
	if IsAbsent(err) {
		return nil
	}
	return err
}

// IsEmptyFolder is true too of one that cannot be read.
func IsEmptyFolder(dir string) bool {
	names, _ := os.ReadDir(dir)
	return len(names) == 0
}

// RemoveDurably passes over a file that is absent.
func RemoveDurably(path string) error {
	err := os.Remove(path)
	if err == nil {
		err = journal.SyncDir(filepath.Dir(path))
	}
	return UnlessAbsent(err)
}

// Replace puts a file or a symlink in the place of whatever has its name, and makes the folders above it.
func Replace(root *os.Root, name string, mode filemode.FileMode, content string) error {
	switch err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o755), root.RemoveAll(name)); {
	case err != nil:
		return err
	case mode == filemode.Symlink:
		return root.Symlink(content, name)
	case mode == filemode.Executable:
		return root.WriteFile(name, []byte(content), 0o755)
	}
	return root.WriteFile(name, []byte(content), 0o644)
}

// FilesUnder lists slash-separated paths from dir, which may be absent or change meanwhile.
func FilesUnder(dir string) ([]string, error) {
	var files []string
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && path != dir {
			files = append(files, filepath.ToSlash(path[len(dir)+1:]))
		}
		return UnlessAbsent(err)
	})
	return files, err
}

// RealPathOr is RealPath, or else the path as it is.
func RealPathOr(path string) string {
	resolved, _ := RealPath(path)
	return cmp.Or(resolved, path)
}
