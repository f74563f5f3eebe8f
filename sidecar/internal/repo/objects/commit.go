package objects

import (
	"cmp"
	"io"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"golang.org/x/sync/errgroup"

	"autodev/sidecar/internal/repo/gitcli"
)

// OwnSignature is AutoDev's, now.
func OwnSignature() object.Signature {
	return object.Signature{Name: gitcli.OwnName, Email: gitcli.OwnEmail, When: time.Now()}
}

// Commit durably stores a tree and a commit of it, with AutoDev as committer.
func (f Trees) Commit(tree, parent plumbing.Hash, author object.Signature, subject string) (plumbing.Hash, error) {
	tree, err := f.Save(tree)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	commit := object.Commit{Author: author, Committer: OwnSignature(), Message: subject + "\n", TreeHash: tree}
	if !parent.IsZero() {
		commit.ParentHashes = []plumbing.Hash{parent}
	}
	var earlier errgroup.Group
	earlier.Go(f.store.Flush) // The disk takes the tree's objects and the commit together.
	hash, err := f.store.PutCommit(commit)
	if err := cmp.Or(err, earlier.Wait()); err != nil {
		return plumbing.ZeroHash, err
	}
	return hash, f.store.Flush()
}

// PutCommit is Put for a commit.
func (s *Store) PutCommit(commit object.Commit) (plumbing.Hash, error) {
	var encoded plumbing.MemoryObject
	if err := commit.Encode(&encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	reader, _ := encoded.Reader() // in memory, neither can fail
	content, _ := io.ReadAll(reader)
	return s.Put(plumbing.CommitObject, content)
}

// FolderAt is the tree of a folder, such as "" or "apps/web/", in a commit. The
// commit "" is the time before the first.
func (f Trees) FolderAt(commit, folder string) (plumbing.Hash, error) {
	hash, err := ParseHash(commit)
	if err != nil || hash.IsZero() {
		return plumbing.ZeroHash, err
	}
	found, err := f.store.ReadCommit(hash)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	entry, err := f.Lookup(found.TreeHash, folder)
	return subtree(entry), err
}

// FirstParent is "" for the first commit.
func FirstParent(commit *object.Commit) string {
	if len(commit.ParentHashes) == 0 {
		return ""
	}
	return commit.ParentHashes[0].String()
}
