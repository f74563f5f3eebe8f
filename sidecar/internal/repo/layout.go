package repo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// layout says where the parts of a repository are. Its folders are real,
// absolute paths.
type layout struct {
	root      string // the top of the work tree
	prefix    string // from root to the project: "" or "apps/web/"
	gitDir    string // HEAD and the index
	commonDir string // objects, refs and config; not gitDir in a linked worktree
	sharing   sharing
}

// discover leaves gitDir empty for a folder that is in no work tree.
func discover(projectDir string) (layout, error) {
	project, err := realPath(projectDir)
	if err != nil {
		return layout{}, fmt.Errorf("open the project's folder: %w", err)
	}
	prefix := ""
	for dir := project; filepath.Base(dir) != ".git"; dir = filepath.Dir(dir) {
		found, ok, err := repositoryAt(dir)
		if ok || err != nil {
			found.prefix = prefix
			return found, err
		}
		if dir == filepath.Dir(dir) {
			break
		}
		prefix = filepath.Base(dir) + "/" + prefix
	}
	return layout{root: project}, nil
}

// repositoryAt reports whether dir is the top of a work tree.
func repositoryAt(dir string) (layout, bool, error) {
	gitDir := filepath.Join(dir, ".git")
	info, err := os.Stat(gitDir)
	if isAbsent(err) {
		return layout{}, false, nil
	}
	if err != nil {
		return layout{}, false, err
	}
	if info.Mode().IsRegular() {
		if gitDir, err = followPointer(gitDir, "gitdir: "); err != nil {
			return layout{}, false, fmt.Errorf("%s does not lead to a repository (if one was moved, run `git worktree repair`): %w", filepath.Join(dir, ".git"), err)
		}
	}
	if !exists(filepath.Join(gitDir, "HEAD")) {
		return layout{}, false, nil
	}
	if gitDir, err = realPath(gitDir); err != nil {
		return layout{}, false, err
	}
	commonDir := gitDir
	if pointer := filepath.Join(gitDir, "commondir"); exists(pointer) {
		if commonDir, err = followPointer(pointer, ""); err != nil {
			return layout{}, false, err
		}
	}
	return layout{root: dir, gitDir: gitDir, commonDir: commonDir}, true, nil
}

// followPointer resolves a file that holds a label and a path.
func followPointer(file, label string) (string, error) {
	text, err := readText(file)
	if err != nil {
		return "", err
	}
	return realPath(relativeTo(filepath.Dir(file), strings.TrimPrefix(strings.TrimRight(text, "\n"), label)))
}

// onDisk turns a path from the top of the work tree into an absolute one.
func (l layout) onDisk(path string) string {
	return filepath.Join(l.root, filepath.FromSlash(path))
}

func (l layout) projectDir() string { return l.onDisk(l.prefix) }

// segments splits a path such as "apps/web/" into its names.
func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func relativeTo(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// readText reads one of git's text files. One that is absent reads as empty.
func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil && !isAbsent(err) {
		return "", err
	}
	return asText(data), nil
}

// asText drops a BOM, and ends lines with LF.
func asText(data []byte) string {
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR)
}

func unlessAbsent(err error) error {
	if isAbsent(err) {
		return nil
	}
	return err
}
