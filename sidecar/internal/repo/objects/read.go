package objects

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/sidecar/internal/repo/disk"
)

// ReadCommit decodes a commit.
func (s *Store) ReadCommit(hash plumbing.Hash) (*object.Commit, error) {
	encoded, err := s.read(hash)
	if err != nil {
		return nil, err
	}
	commit := &object.Commit{}
	if err := commit.Decode(encoded); err != nil {
		return nil, fmt.Errorf("read commit %s: %w", hash, err)
	}
	return commit, nil
}

// readTree takes the zero hash for the empty tree.
func (s *Store) readTree(hash plumbing.Hash) ([]object.TreeEntry, error) {
	if hash.IsZero() || hash == plumbing.ComputeHash(plumbing.TreeObject, nil) {
		return nil, nil
	}
	encoded, err := s.read(hash)
	if err != nil {
		return nil, err
	}
	var tree object.Tree
	if err := tree.Decode(encoded); err != nil {
		return nil, fmt.Errorf("read tree %s: %w", hash, err)
	}
	return tree.Entries, nil
}

// ReadContent returns a blob's bytes.
func (s *Store) ReadContent(hash plumbing.Hash) ([]byte, error) {
	encoded, err := s.read(hash)
	if err != nil {
		return nil, err
	}
	return contentOf(encoded)
}

func contentOf(encoded plumbing.EncodedObject) ([]byte, error) {
	reader, err := encoded.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

// Stream is ReadContent for what may be too large to hold.
func (s *Store) Stream(hash plumbing.Hash) (io.ReadCloser, error) {
	if loose, err := s.openLoose(hash); err == nil {
		return loose, nil
	}
	packed, err := s.read(hash) // which also says what is wrong
	if err != nil {
		return nil, err
	}
	return packed.Reader()
}

func (s *Store) openLoose(hash plumbing.Hash) (*looseStream, error) {
	for _, dir := range append([]string{s.private}, s.gitDirs...) {
		if dir == "" {
			continue
		}
		if loose, err := streamLoose(loosePath(dir, hash)); !disk.IsAbsent(err) {
			return loose, err
		}
	}
	return nil, os.ErrNotExist
}

type looseStream struct {
	*objfile.Reader
	file *os.File
	kind plumbing.ObjectType
}

func streamLoose(path string) (*looseStream, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	stream := &looseStream{file: file}
	if stream.Reader, err = objfile.NewReader(file); err == nil {
		stream.kind, _, err = stream.Header()
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return stream, nil
}

func (s looseStream) Close() error { return errors.Join(s.Reader.Close(), s.file.Close()) }

// ParseHash gives the zero hash for "".
func ParseHash(text string) (plumbing.Hash, error) {
	if text != "" && !plumbing.IsHash(text) {
		return plumbing.ZeroHash, fmt.Errorf("%q is not a git hash", text)
	}
	return plumbing.NewHash(text), nil
}

// HashText gives "" for the zero hash.
func HashText(hash plumbing.Hash) string {
	if hash.IsZero() {
		return ""
	}
	return hash.String()
}

// UnlessMissing drops ErrMissing.
func UnlessMissing(err error) error {
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		return nil
	}
	return err
}
