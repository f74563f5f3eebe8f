package repo

import (
	"context"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/objects"
	"autodev/sidecar/internal/repo/refs"
)

// history reads commits: directly, unless only the git program knows their format.
// Commits are named by their hashes, and "" is the time before the first.
type history interface {
	// read gives those of some commits that can be read.
	read(ctx context.Context, hashes []string) ([]logged, error)
	// between lists the commits that tip has and all of old lack.
	between(ctx context.Context, old []string, tip string) ([]logged, error)
	// projectAt identifies what a commit holds in the project's folder, less
	// .autodev/. For one that is gone the error is ErrMissingObject.
	projectAt(ctx context.Context, commit string) (string, error)
}

// logged is what credit and pins need to know of a commit.
type logged struct {
	hash, tree, firstParent string
	committer, message      string
	time                    time.Time
}

// isBaseline looks at the committer too, so that work amended into a baseline counts.
func (c logged) isBaseline() bool {
	return c.committer == gitcli.OwnEmail && c.message == BaselineSubject
}

// HasNewCommit reports whether now.Head has a commit that since.Head lacks,
// which changes the project's folder (less .autodev/) and is not a baseline.
//
// Commits that HEAD reached by a checkout or a reset are not new, and none
// counts if together they leave the folder as it was: a reworded commit is no
// work. If since.Head is gone nothing can be shown to be new.
func (r *Repo) HasNewCommit(ctx context.Context, since, now protocol.Snapshot) (bool, error) {
	if now.Head == "" || now.Head == since.Head {
		return false, nil
	}
	before, err := r.history.projectAt(ctx, since.Head)
	if err != nil {
		return false, objects.UnlessMissing(err)
	}
	if after, err := r.history.projectAt(ctx, now.Head); err != nil || after == before {
		return false, err
	}
	moves, err := r.refs.Moves(ctx)
	if err != nil {
		return false, err
	}
	commits, err := r.history.between(ctx, append(refs.VisitedTips(moves, since.Head), since.Head), now.Head)
	if err != nil {
		return false, err
	}
	for _, commit := range commits {
		if work, err := r.isWork(ctx, commit, before); work || err != nil {
			return work, err
		}
	}
	return false, nil
}

// isWork reports whether a commit changes the project from both its first
// parent and what it was before. One at the edge of a shallow clone does not.
func (r *Repo) isWork(ctx context.Context, commit logged, before string) (bool, error) {
	project, err := r.history.projectAt(ctx, commit.hash)
	if err != nil || project == before || commit.isBaseline() {
		return false, objects.UnlessMissing(err)
	}
	parent, err := r.history.projectAt(ctx, commit.firstParent)
	return err == nil && parent != project, objects.UnlessMissing(err)
}
