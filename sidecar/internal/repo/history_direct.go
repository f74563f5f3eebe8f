package repo

import (
	"cmp"
	"context"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/objects"
	"autodev/sidecar/internal/repo/scan"
)

type directHistory struct {
	store  *objects.Store
	prefix string
}

func loggedOf(c *object.Commit) logged {
	return logged{c.Hash.String(), c.TreeHash.String(), objects.FirstParent(c), c.Committer.Email, strings.TrimSpace(c.Message), c.Committer.When}
}

func (h directHistory) read(ctx context.Context, hashes []string) (found []logged, err error) {
	for _, hash := range hashes {
		if commit, err := h.store.ReadCommit(plumbing.NewHash(hash)); err == nil {
			found = append(found, loggedOf(commit))
		}
	}
	return found, ctx.Err()
}

func (h directHistory) between(ctx context.Context, old []string, tip string) (found []logged, err error) {
	commits, err := (&objects.History{Store: h.store}).Between(ctx, old, tip)
	for _, commit := range commits {
		found = append(found, loggedOf(commit))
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

// Committed is the project's folder as a commit has it, to stand in for a damaged snapshot.
func (r *Repo) Committed(commit string) (protocol.Snapshot, error) {
	trees := r.objects.Trees()
	tree, err := draftProject(trees, commit, r.dir.Prefix)
	if err == nil {
		tree, err = trees.Save(tree)
	}
	return protocol.Snapshot{Head: commit, Tree: tree.String()}, err
}

// BaselineChanges lists what a commit changes, if it is a baseline or has the subject of one that serves as such.
func (r *Repo) BaselineChanges(ctx context.Context, commit, subject string) ([]protocol.Change, error) {
	read, err := r.objects.ReadCommit(plumbing.NewHash(commit))
	if err != nil {
		return nil, err
	}
	c, trees := loggedOf(read), r.objects.Trees()
	if !c.isBaseline() && c.message != subject || c.firstParent == "" {
		return nil, nil
	}
	before, errBefore := draftProject(trees, c.firstParent, r.dir.Prefix)
	after, errAfter := draftProject(trees, commit, r.dir.Prefix)
	if err := cmp.Or(errBefore, errAfter); err != nil {
		return nil, err
	}
	all, err := trees.Diff(ctx, before, after)
	return gitcli.ChangesOf(all), err
}
