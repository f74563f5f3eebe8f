package workspace

import (
	"cmp"
	"context"
	"errors"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/runs"
)

// MergeBase merges a commit into the run's worktree, unless that is done. It commits any conflicts
// with their markers, so that no merge is left unfinished, and a swarm's lanes get them too.
// The caller holds the run's lock.
func MergeBase(ctx context.Context, run runs.Run, config protocol.Config, base string) error {
	if err := Make(ctx, run, config); err != nil {
		return err
	}
	team, err := openOwnBranch(ctx, run, config)
	if err != nil || team.git.Reaches(ctx, "HEAD", base) {
		return err
	}
	head, _, err := team.commit(ctx, aroundSetUpSubject)
	if err != nil {
		return err
	}
	tree, _, err := team.git.MergeCommits(ctx, head, base)
	if err != nil {
		return err
	}
	merge, err := team.git.CommitTree(ctx, tree, "autodev: merge the pull request's base, conflicts and all", head, base)
	if err != nil {
		return err
	}
	// What a check or the set-up wrote is in no commit, and gives way.
	return team.git.Finish(ctx, "reset", "--quiet", "--hard", merge, "--")
}

// CommitIfUnchanged commits what is left in the run's worktree, and gives its tip.
// That is "" if the checkout is no longer as it was. The caller holds the run's lock.
func CommitIfUnchanged(ctx context.Context, run runs.Run, config protocol.Config, was protocol.Snapshot) (string, error) {
	dir, err := run.Checkout()
	if err != nil {
		return "", err
	}
	if now, err := snapshotOf(ctx, dir, RepoOptions(run, config)); err != nil || now.Tree != was.Tree || now.Head != was.Head {
		return "", err
	}
	team, err := openOwnBranch(ctx, run, config)
	if err != nil {
		return "", err
	}
	tip, _, err := team.commit(ctx, aroundSetUpSubject)
	return tip, err
}

// openOwnBranch is for an added run, which always has a worktree.
func openOwnBranch(ctx context.Context, run runs.Run, config protocol.Config) (runBranch, error) {
	w, err := run.Worktree()
	if w == nil || err != nil {
		return runBranch{}, cmp.Or(err, errors.New("the record of the run's worktree is gone"))
	}
	return openBranch(ctx, run, *w, config)
}
