package repo

import (
	"context"

	"autodev/shared/protocol"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/sidecar/internal/repo/objects"
	"autodev/sidecar/internal/repo/scan"
)

type directHistory struct {
	store  *objects.Store
	prefix string
}

func (h directHistory) commitsBetween(ctx context.Context, old []string, tip string) (found []logged, err error) {
	commits, err := h.store.CommitsBetween(ctx, old, tip)
	for _, commit := range commits {
		found = append(found, logged{commit.Hash.String(), objects.FirstParent(commit), isBaseline(commit.Committer.Email, commit.Message)})
	}
	return found, err
}

func (h directHistory) projectAt(_ context.Context, commit string) (string, error) {
	tree, err := draftProject(h.store.Trees(), commit, h.prefix)
	return objects.HashText(tree), err
}

// draftProject drafts what a commit holds in the project's folder, less .autodev/.
func draftProject(trees objects.Trees, commit, prefix string) (plumbing.Hash, error) {
	project, err := trees.FolderAt(commit, prefix)
	if err != nil {
		return project, err
	}
	return trees.Graft(project, []string{scan.OwnFolder}, plumbing.ZeroHash)
}

func (h directHistory) readPins(ctx context.Context, commits map[string]string) (pins []Pinned, err error) {
	for name, commit := range commits {
		pin, _ := pinAt(h.store, name, commit) // it says that it is damaged
		pins = append(pins, pin)
	}
	return pins, ctx.Err()
}

func pinAt(store *objects.Store, name, hash string) (Pinned, error) {
	commit, err := store.ReadCommit(plumbing.NewHash(hash))
	if err != nil {
		return Pinned{Name: name, Damaged: true}, err
	}
	s := protocol.Snapshot{Head: objects.FirstParent(commit), Tree: commit.TreeHash.String()}
	return Pinned{Name: name, Snapshot: s, Time: commit.Committer.When}, nil
}
