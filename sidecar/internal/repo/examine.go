package repo

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// readAttempts is how often a file that shrinks while it is read is tried.
const readAttempts = 5

// examine says what git would make of a name. The zero item means nothing.
func (s *scanner) examine(at *place, dir *os.File, name string) (item, error) {
	stat, err := statIn(dir, name)
	if err != nil || stat.mode == filemode.Empty {
		return item{}, err
	}
	staged, sub := at.tracked.child(name)
	isFolder := stat.mode == filemode.Dir
	tracked := staged != nil
	if isFolder {
		tracked = sub != nil || staged != nil && staged.Mode == filemode.Submodule
	}
	if !tracked {
		// A file in the place of a tracked folder, or the reverse, has not met the rules yet.
		if swapped := staged != nil || sub != nil; swapped && (at.ignored || at.rules.ignores(at.path, name, isFolder)) {
			return item{}, nil
		}
		if why := whyLeftOut(name, stat, s.maxFileBytes); why != "" {
			s.leaveOut(at.path+name, why)
			return item{}, nil
		}
	}
	if isFolder {
		return s.examineFolder(at, name), nil
	}
	it := item{name: name, mode: s.modeOf(stat, staged), stat: stat, settled: stat.settledBy(s.started)}
	if known := at.previous.find(name); known.settled && known.stat == stat {
		it.hash = known.hash
	} else if s.previous == nil && staged != nil && staged.describes(stat) && stat.settledBy(s.indexWritten) {
		// Only a first scan believes the index: since Open, an attribute may
		// have appeared that makes git stage other bytes than are on disk.
		it.hash = staged.Hash
	} else {
		it.hash, err = s.hashBlob(filepath.Join(dir.Name(), name), stat)
	}
	return it, err
}

// examineFolder tells a plain folder from a nested repository, of which git
// records only the commit.
func (s *scanner) examineFolder(at *place, name string) item {
	staged, sub := at.tracked.child(name)
	plain := item{name: name, mode: filemode.Dir, folder: &folder{}}
	if sub != nil {
		return plain
	}
	nested, isRepository, _ := repositoryAt(s.onDisk(at.path + name)) // to git, a broken .git is none
	if isRepository {
		if head, err := nested.readHead(); err == nil && !head.hash.IsZero() {
			return item{name: name, mode: filemode.Submodule, hash: head.hash}
		}
	}
	switch {
	case staged != nil && staged.Mode == filemode.Submodule:
		return item{name: name, mode: filemode.Submodule, hash: staged.Hash}
	case isRepository:
		s.leaveOut(at.path+name, whyNoCommit)
		return item{}
	}
	return plain
}

// modeOf takes from the index what git was told the file system cannot hold.
func (s *scanner) modeOf(stat fileStat, staged *entry) filemode.FileMode {
	switch {
	case !stat.isFile():
		return stat.mode
	case !s.trustSymlinks && staged != nil && staged.Mode == filemode.Symlink:
		return filemode.Symlink
	case s.trustExecutable:
		return stat.mode
	case staged != nil && staged.Mode == filemode.Executable:
		return filemode.Executable
	}
	return filemode.Regular
}

func (s *scanner) hashBlob(path string, stat fileStat) (plumbing.Hash, error) {
	if stat.mode == filemode.Symlink {
		target, err := os.Readlink(path)
		content := []byte(filepath.ToSlash(target))
		if err != nil || !s.store {
			return plumbing.ComputeHash(plumbing.BlobObject, content), err
		}
		return s.objects.put(plumbing.BlobObject, content)
	}
	for attempt := 1; ; attempt++ {
		hash, err := s.hashFile(path)
		if !errors.Is(err, io.EOF) {
			return hash, err
		}
		if attempt == readAttempts {
			return hash, &os.PathError{Op: "read", Path: path, Err: errors.New("it keeps changing; stop what writes it, or add it to .gitignore")}
		}
	}
}

// hashFile streams the file, a second time only if its content is new.
func (s *scanner) hashFile(path string) (plumbing.Hash, error) {
	file, err := os.OpenFile(path, readFlags, 0)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return plumbing.ZeroHash, err
	}
	hasher := plumbing.NewHasher(plumbing.BlobObject, info.Size())
	if _, err := io.CopyN(hasher, file, info.Size()); err != nil {
		return plumbing.ZeroHash, err
	}
	if hash := hasher.Sum(); !s.store || s.objects.has(hash) {
		return hash, nil
	}
	return s.objects.write(plumbing.BlobObject, info.Size(), io.NewSectionReader(file, 0, info.Size()))
}
