package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/scan"
)

// localFiles says what a set-up put at each path: one of the marks below, or the
// digest of a file that its command made. Such a file is work once it is edited.
type localFiles map[string]string

const (
	// markDependencies stands for a folder and all that is in it.
	markDependencies = "dependencies"
	// markCopied is followed by a stamp, unless an edit to the copy is no loss.
	markCopied = "copied"
)

// has reports whether name must not be committed.
func (f localFiles) has(top, name string) bool {
	name = path.Clean(name)
	for folder := name; folder != "."; folder = path.Dir(folder) {
		if f[folder] == markDependencies {
			return true
		}
	}
	onDisk := filepath.Join(top, name)
	if was, ok := f[name]; ok {
		return strings.HasPrefix(was, markCopied) || was == digest(onDisk)
	}
	if !scan.NamesDependencies(path.Base(name)) {
		return false
	}
	_, err := os.Readlink(onDisk)
	return err == nil
}

func (f localFiles) noteCopies(top string, copies files) {
	for name, file := range copies {
		switch {
		case file.within != "":
			f[file.within] = markDependencies
		case file.info.IsDir():
		case file.output:
			f[name] = markCopied
		default:
			f.noteCopy(top, name)
		}
	}
}

func (f localFiles) noteCopy(top, name string) {
	if info, err := os.Lstat(filepath.Join(top, name)); err == nil {
		f[name] = markCopied + " " + stamp(info)
	}
}

// isEdited reports whether name is a copy that now holds something of its own.
func (f localFiles) isEdited(top, name string) bool {
	was, stamped := strings.CutPrefix(f[name], markCopied+" ")
	if !stamped {
		return false
	}
	info, err := os.Lstat(filepath.Join(top, name))
	return err == nil && stamp(info) != was
}

// edited lists the copies that would be a loss.
func (f localFiles) edited(top string) (names []string) {
	for name := range f {
		if f.isEdited(top, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (f localFiles) dependencyFolders() (folders []string) {
	for name, mark := range f {
		if mark == markDependencies {
			folders = append(folders, name)
		}
	}
	return folders
}

// ignoredFiles lists all that git ignores in a workspace, less the caches.
func ignoredFiles(ctx context.Context, git gitcli.Git) (files, error) {
	names, err := git.Ignored(ctx)
	s, all := finder{top: git.Dir, unlimited: true, keepsLinks: true}, files{}
	for _, name := range names {
		maps.Copy(all, s.find(name))
	}
	return all, err
}

// digest is the same for all that cannot be read as a file or a link.
func digest(path string) string {
	if to, err := os.Readlink(path); err == nil {
		return "link to " + to
	}
	sum := sha256.New()
	if file, _, err := disk.Open(path); err == nil {
		_, _ = io.Copy(sum, file)
		_ = file.Close()
	}
	return hex.EncodeToString(sum.Sum(nil))
}
