package scan

import (
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/index"
)

// readAttempts is how often a file that changes while it is read is tried.
const readAttempts = 5

// whyChanging completes "left out because it ...".
const whyChanging = "keeps changing while it is read"

// wholeFileBytes is the size up to which a file is read into memory, not streamed.
const wholeFileBytes = 1 << 20

// examine says what git would make of a name. The zero item means nothing.
// before is what the previous scan made of it, if anything.
func (s *walker) examine(at *folderState, dir disk.Folder, staged index.Child, before *item) (item, error) {
	if at.allToRead && staged.File != nil {
		if it, ok := s.examineOpened(at, dir, staged); ok {
			return it, nil
		}
	}
	for range readAttempts {
		stat, err := dir.Stat(staged.Name)
		if err != nil || stat.Mode == filemode.Empty {
			return item{}, err
		}
		it, err := s.examineAs(at, dir, stat, staged, before)
		if err == nil {
			return it, nil
		}
		if now, _ := dir.Stat(staged.Name); now == stat && !errors.Is(err, io.EOF) {
			return item{}, err
		}
	}
	// It keeps its last known content, or the snapshot would record a deletion.
	s.leaveOut(at.path+staged.Name, whyChanging)
	switch {
	case before != nil && before.folder == nil && s.allStored:
		return item{name: staged.Name, mode: before.mode, hash: before.hash}, nil
	case staged.File != nil && !staged.File.IntentToAdd():
		return item{name: staged.Name, mode: staged.File.Mode(), hash: staged.File.Hash()}, nil
	}
	return item{}, nil
}

// examineOpened takes a tracked file's stat once it is open, which spares the kernel a
// second search for its name. Whatever is unusual, or fails, is left to examineAs.
func (s *walker) examineOpened(at *folderState, dir disk.Folder, staged index.Child) (_ item, ok bool) {
	file, err := dir.Open(staged.Name)
	if err != nil {
		return item{}, false
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil || !stat.IsFile() || stat.Size > wholeFileBytes {
		return item{}, false
	}
	s.read.Add(openCost + stat.Size)
	it := s.unhashed(at, stat, staged)
	it.hash, err = s.hashWhole(file, stat.Size)
	return it, err == nil
}

func (s *walker) unhashed(at *folderState, stat disk.Stat, staged index.Child) item {
	return item{name: staged.Name, mode: at.modes.modeOf(stat, staged.File), stat: stat, settled: stat.SettledBy(s.started)}
}

func (s *walker) examineAs(at *folderState, dir disk.Folder, stat disk.Stat, staged index.Child, before *item) (item, error) {
	name := staged.Name
	isFolder := stat.Mode == filemode.Dir
	tracked := staged.File != nil
	if isFolder {
		tracked = staged.Folder != nil || staged.File.Is(filemode.Submodule)
	}
	if !tracked {
		// A file that has replaced a tracked folder, or the reverse, was listed as tracked, so it may still be ignored.
		if staged.IsTracked() && (at.ignored || at.rules.Ignores(at.path, name, isFolder)) {
			return item{}, nil
		}
		if why, err := s.whySkipped(at.path+name, stat); err != nil {
			return item{}, err
		} else if why != "" {
			s.leaveOut(at.path+name, why)
			return item{}, nil
		}
	}
	if isFolder {
		return s.examineFolder(at, stat, staged)
	}
	it := s.unhashed(at, stat, staged)
	var err error
	switch {
	case s.namesOnly:
	case before != nil && before.settled && before.stat == stat && s.isStored(before.hash):
		it.hash = before.hash
	case s.previous == nil && staged.File != nil && staged.File.Describes(stat) && stat.SettledBy(s.indexWritten):
		// A baseline believes the index, as git does. A snapshot never does.
		it.hash = staged.File.Hash()
	default:
		it.hash, err = s.hashBlob(dir, name, stat)
	}
	return it, err
}

// modeOf takes from the index what git was told the file system cannot hold.
func (t fileModes) modeOf(stat disk.Stat, staged *index.Record) filemode.FileMode {
	switch {
	case !stat.IsFile():
		return stat.Mode
	case !t.symlinks && staged.Is(filemode.Symlink):
		return filemode.Symlink
	case t.executable:
		return stat.Mode
	case staged.Is(filemode.Executable):
		return filemode.Executable
	}
	return filemode.Regular
}

func (s *walker) hashBlob(dir disk.Folder, name string, stat disk.Stat) (plumbing.Hash, error) {
	s.read.Add(openCost + stat.Size)
	if stat.Mode == filemode.Symlink || stat.Size > wholeFileBytes {
		hash, _, err := s.batch.PutFile(filepath.Join(dir.Path, name), stat)
		return hash, err
	}
	file, err := dir.Open(name)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	defer file.Close()
	return s.hashWhole(file, stat.Size)
}

func (s *walker) hashWhole(file disk.File, size int64) (plumbing.Hash, error) {
	content := s.buffers.Get().(*[]byte)
	defer s.buffers.Put(content)
	*content = slices.Grow((*content)[:0], int(size))[:size]
	if err := file.Fill(*content); err != nil {
		return plumbing.ZeroHash, err
	}
	return s.batch.Put(plumbing.BlobObject, *content)
}
