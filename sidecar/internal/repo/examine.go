package repo

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// readAttempts is how often a file that changes while it is read is tried.
const readAttempts = 5

// whyRestless completes "left out because it ...".
const whyRestless = "keeps changing while it is read"

// wholeFileBytes is the size up to which a file is read into memory, not streamed.
const wholeFileBytes = 1 << 20

// examine says what git would make of a name. The zero item means nothing.
// before is what the previous scan made of it, if anything.
func (s *scanner) examine(at *place, dir openedFolder, staged trackedName, before *item) (item, error) {
	for range readAttempts {
		stat, err := dir.stat(staged.name)
		if err != nil || stat.mode == filemode.Empty {
			return item{}, err
		}
		it, err := s.examineAs(at, stat, staged, before)
		if err == nil {
			return it, nil
		}
		if now, _ := dir.stat(staged.name); now == stat && !errors.Is(err, io.EOF) {
			return item{}, err
		}
	}
	// Its last known content is nearer the truth than its deletion.
	s.leaveOut(at.path+staged.name, whyRestless)
	switch {
	case before != nil && before.folder == nil:
		return item{name: staged.name, mode: before.mode, hash: before.hash}, nil
	case staged.file != nil && !staged.file.extended(intentToAddBit):
		return item{name: staged.name, mode: staged.file.mode(), hash: staged.file.hash()}, nil
	}
	return item{}, nil
}

func (s *scanner) examineAs(at *place, stat fileStat, staged trackedName, before *item) (item, error) {
	name := staged.name
	isFolder := stat.mode == filemode.Dir
	tracked := staged.file != nil
	if isFolder {
		tracked = staged.folder != nil || staged.file.is(filemode.Submodule)
	}
	if !tracked {
		// A file in the place of a tracked folder, or the reverse, has not met the rules yet.
		if staged.isTracked() && (at.ignored || at.rules.ignores(at.path, name, isFolder)) {
			return item{}, nil
		}
		if why, err := s.whyLeftOut(at.path+name, stat); err != nil {
			return item{}, err
		} else if why != "" {
			s.leaveOut(at.path+name, why)
			return item{}, nil
		}
	}
	if isFolder {
		return s.examineFolder(at, stat, staged)
	}
	it := item{name: name, mode: at.trust.modeOf(stat, staged.file), stat: stat, settled: stat.settledBy(s.started)}
	var err error
	switch {
	case s.namesOnly:
	case before != nil && before.settled && before.stat == stat:
		it.hash = before.hash
	case s.previous == nil && staged.file != nil && staged.file.describes(stat) && stat.settledBy(s.indexWritten):
		// A baseline believes the index, as git does. A snapshot never does.
		it.hash = staged.file.hash()
	default:
		it.hash, err = s.hashBlob(s.onDisk(at.path+name), stat)
	}
	return it, err
}

// modeOf takes from the index what git was told the file system cannot hold.
func (t trust) modeOf(stat fileStat, staged *record) filemode.FileMode {
	switch {
	case !stat.isFile():
		return stat.mode
	case !t.symlinks && staged.is(filemode.Symlink):
		return filemode.Symlink
	case t.executable:
		return stat.mode
	case staged.is(filemode.Executable):
		return filemode.Executable
	}
	return filemode.Regular
}

func (s *scanner) hashBlob(path string, stat fileStat) (plumbing.Hash, error) {
	if hash, known := s.known.find(path, stat); known && s.batch.has(hash) {
		return hash, nil
	}
	s.read.Add(openCost + stat.size)
	if stat.mode == filemode.Symlink {
		target, err := os.Readlink(path)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		return s.hashContent([]byte(filepath.ToSlash(target)))
	}
	file, err := os.OpenFile(path, readFlags, 0)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	defer file.Close()
	if stat.size > wholeFileBytes {
		return s.hashStream(file, stat.size)
	}
	content := make([]byte, stat.size)
	if _, err := file.ReadAt(content, 0); err != nil {
		return plumbing.ZeroHash, err
	}
	return s.hashContent(content)
}

func (s *scanner) hashContent(content []byte) (plumbing.Hash, error) {
	if !s.store {
		return plumbing.ComputeHash(plumbing.BlobObject, content), nil
	}
	return s.batch.put(plumbing.BlobObject, content)
}

// hashStream reads the file a second time only if its content is new.
func (s *scanner) hashStream(file *os.File, size int64) (plumbing.Hash, error) {
	hasher := plumbing.NewHasher(plumbing.BlobObject, size)
	if _, err := io.CopyN(hasher, file, size); err != nil {
		return plumbing.ZeroHash, err
	}
	if hash := hasher.Sum(); !s.store || s.batch.has(hash) {
		return hash, nil
	}
	return s.batch.write(plumbing.BlobObject, size, io.NewSectionReader(file, 0, size))
}
