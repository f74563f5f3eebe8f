package workspace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/generated"
)

// How much is copied without being asked for.
const (
	maxDependencyBytes = 4 << 30   // in one dependency folder
	maxOtherBytes      = 200 << 20 // in all else together, smallest first
	limits             = "4 GB for a folder of dependencies, 200 MB for all else"
)

func holdsAny(dir string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return disk.Exists(filepath.Join(dir, name))
	})
}

func isDependencies(dir string) bool {
	return generated.IsNamed(filepath.ToSlash(dir), generated.Dependencies) || holdsAny(dir, generated.DependencyMarks)
}

// finder lists what a checkout holds beside git's files.
type finder struct {
	top string
	// home is AutoDev's own folder, or nil.
	home                  fs.FileInfo
	withCaches, unlimited bool
	// keepsLinks is for a checkout that confined agents write: a link of theirs could lead to what they may not read.
	keepsLinks bool
	// isKnown, if set, says that a file or a dependency folder is as it was last found. What such a folder holds is not listed.
	isKnown func(name string, info fs.FileInfo) bool

	caches, tooLarge, unreadable []string
	realFolders                  map[string]bool
}

// find lists name and all that is under it. If name is a link, it is followed, unless
// s keepsLinks: a link in the workspace would let the original be changed through it.
func (s *finder) find(name string) files {
	found, stat := files{}, os.Stat
	if s.keepsLinks {
		stat = os.Lstat
	}
	if info, err := stat(filepath.Join(s.top, name)); err == nil && (!s.keepsLinks || s.isRealFolder(path.Dir(name))) {
		output := slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return generated.IsNamed(part, generated.Outputs) })
		s.visit(found, name, file{top: s.top, info: info, output: output}, new(int64(maxOtherBytes)))
	}
	return found
}

func (s *finder) isRealFolder(name string) bool {
	if s.realFolders == nil {
		s.realFolders = map[string]bool{".": true}
	}
	isReal, known := s.realFolders[name]
	if !known {
		info, err := os.Lstat(filepath.Join(s.top, name))
		isReal = err == nil && info.IsDir() && s.isRealFolder(path.Dir(name))
		s.realFolders[name] = isReal
	}
	return isReal
}

// visit goes no further once it has used up room.
func (s *finder) visit(found files, name string, f file, room *int64) {
	onDisk := filepath.Join(s.top, name)
	switch {
	case f.info.Name() == ".git", f.info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0, s.home != nil && os.SameFile(f.info, s.home):
		return
	case f.within != "":
	case f.info.IsDir() && isDependencies(onDisk):
		f.within, room = name, new(int64(maxDependencyBytes))
		if s.knows(name, f) {
			found[name] = f
			return
		}
		defer func() {
			if *room < 0 && !s.unlimited {
				s.tooLarge = append(s.tooLarge, name)
				found.drop(name)
			}
		}()
	case s.withCaches:
	case generated.IsNamed(name, generated.Caches), f.info.IsDir() && (holdsAny(onDisk, generated.CacheMarks) || isWorktree(onDisk)):
		s.caches = append(s.caches, path.Base(name))
		return
	}
	f.output = f.output || f.within == "" && generated.IsNamed(name, generated.Outputs)
	if f.info.Mode().IsRegular() && f.within == "" && !s.knows(name, f) && !canRead(onDisk) {
		s.unreadable = append(s.unreadable, name)
		return
	}
	found[name] = f
	if !f.info.IsDir() {
		*room -= f.info.Size()
		return
	}
	entries, err := os.ReadDir(onDisk)
	if err != nil {
		s.unreadable = append(s.unreadable, name)
		delete(found, name)
	}
	for _, entry := range entries {
		if f.info, err = entry.Info(); err == nil && (*room >= 0 || s.unlimited) {
			s.visit(found, path.Join(name, entry.Name()), f, room)
		}
	}
}

func (s *finder) knows(name string, f file) bool { return s.isKnown != nil && s.isKnown(name, f.info) }

func canRead(path string) bool {
	file, err := os.Open(path)
	return err == nil && file.Close() == nil
}

// isWorktree reports whether dir has a .git file, as the worktrees of other tools do.
func isWorktree(dir string) bool {
	info, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil && !info.IsDir()
}
