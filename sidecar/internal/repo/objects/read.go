package objects

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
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
	if whole, err := s.open(hash); err == nil {
		return whole, nil
	}
	packed, err := s.read(hash) // which also says what is wrong
	if err != nil {
		return nil, err
	}
	return packed.Reader()
}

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
