package repo

import (
	"context"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/objects"
)

// BaselineChanges lists what a commit changes, if it is a baseline or has the subject of one that serves as such.
func (r *Repo) BaselineChanges(ctx context.Context, commit, subject string) ([]protocol.Change, error) {
	read, err := r.objects.ReadCommit(plumbing.NewHash(commit))
	if err != nil {
		return nil, err
	}
	parent := objects.FirstParent(read)
	if !isBaseline(read.Committer.Email, read.Message) && strings.TrimSpace(read.Message) != subject || parent == "" {
		return nil, nil
	}
	trees := r.objects.Trees()
	before, err := draftProject(trees, parent, r.dir.Prefix)
	if err != nil {
		return nil, err
	}
	after, err := draftProject(trees, commit, r.dir.Prefix)
	if err != nil {
		return nil, err
	}
	return trees.Changes(ctx, before, after)
}
