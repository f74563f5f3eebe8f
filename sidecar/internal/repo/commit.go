package repo

import (
	"cmp"
	"os"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const (
	ownName         = "AutoDev"
	ownEmail        = "autodev@localhost"
	baselineSubject = "autodev: baseline before run"
	baselineMove    = "commit: " + baselineSubject
	stagedSubject   = "autodev: staged before baseline"
)

func ownSignature() object.Signature {
	return object.Signature{Name: ownName, Email: ownEmail, When: time.Now()}
}

// userSignature falls back to AutoDev's: a missing identity is no obstacle.
func userSignature(settings config) object.Signature {
	clean := strings.NewReplacer("<", "", ">", "", "\n", "").Replace
	name := strings.TrimSpace(clean(cmp.Or(os.Getenv("GIT_AUTHOR_NAME"), settings.text("author.name"), settings.text("user.name"))))
	email := strings.TrimSpace(clean(cmp.Or(os.Getenv("GIT_AUTHOR_EMAIL"), settings.text("author.email"), settings.text("user.email"))))
	if name == "" || email == "" {
		return ownSignature()
	}
	return object.Signature{Name: name, Email: email, When: time.Now()}
}

// isBaseline looks at the committer too, so that work amended into a baseline counts.
func isBaseline(committer, message string) bool {
	return committer == ownEmail && strings.TrimSpace(message) == baselineSubject
}

// commit durably stores a tree and a commit of it, with AutoDev as committer.
func (f forest) commit(tree, parent plumbing.Hash, author object.Signature, subject string) (plumbing.Hash, error) {
	tree, err := f.save(tree)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	commit := object.Commit{Author: author, Committer: ownSignature(), Message: subject + "\n", TreeHash: tree}
	if !parent.IsZero() {
		commit.ParentHashes = []plumbing.Hash{parent}
	}
	var encoded plumbing.MemoryObject
	if err := commit.Encode(&encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	content, err := contentOf(&encoded)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	hash, err := f.objects.put(plumbing.CommitObject, content)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return hash, f.objects.flush()
}

// treeOf takes the zero hash for the time before the first commit.
func (f forest) treeOf(commit plumbing.Hash) (plumbing.Hash, error) {
	if commit.IsZero() {
		return plumbing.ZeroHash, nil
	}
	found, err := f.objects.readCommit(commit)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return found.TreeHash, nil
}
