package repo

import (
	"context"
	"errors"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
)

// logged is what credit needs to know of a commit.
type logged struct {
	hash, firstParent string
	isBaseline        bool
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
	before, err := r.format.projectAt(ctx, since.Head)
	if err != nil {
		return false, unlessMissing(err)
	}
	if after, err := r.format.projectAt(ctx, now.Head); err != nil || after == before {
		return false, err
	}
	moves, err := r.format.moves(ctx)
	if err != nil {
		return false, err
	}
	commits, err := r.format.commitsBetween(ctx, append(visitedTips(moves, since.Head), since.Head), now.Head)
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
	project, err := r.format.projectAt(ctx, commit.hash)
	if err != nil || project == before || commit.isBaseline {
		return false, unlessMissing(err)
	}
	parent, err := r.format.projectAt(ctx, commit.firstParent)
	return err == nil && parent != project, unlessMissing(err)
}

func unlessMissing(err error) error {
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		return nil
	}
	return err
}

// visitedTips lists the commits that HEAD has merely gone to, and not made,
// since it last left from.
func visitedTips(moves []move, from string) []string {
	start := len(moves)
	for i, m := range moves {
		if m.from == from && m.to != from {
			start = i
		}
	}
	var tips []string
	made := map[string]bool{}
	for _, m := range moves[start:] {
		if !m.makesNoCommit() {
			made[m.to] = true
		} else if !made[m.to] {
			tips = append(tips, m.to)
		}
	}
	return tips
}
