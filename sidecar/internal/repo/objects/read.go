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
	commit := &object.Commit{}
	return commit, s.decode(hash, commit)
}

func (s *Store) decode(hash plumbing.Hash, into object.Object) error {
	encoded, err := s.read(hash)
	if err != nil {
		return err
	}
	if err := into.Decode(encoded); err != nil {
		return fmt.Errorf("read %s %s: %w", into.Type(), hash, err)
	}
	return nil
}

// readTree takes the zero hash for the empty tree.
func (s *Store) readTree(hash plumbing.Hash) ([]object.TreeEntry, error) {
	if hash.IsZero() || hash == plumbing.ComputeHash(plumbing.TreeObject, nil) {
		return nil, nil
	}
	var tree object.Tree
	err := s.decode(hash, &tree)
	return tree.Entries, err
}

// ReadContent returns a blob's bytes.
func (s *Store) ReadContent(hash plumbing.Hash) ([]byte, error) {
	content, err := s.Stream(hash)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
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
