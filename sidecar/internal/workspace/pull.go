package workspace

import (
	"cmp"
	"context"
	"errors"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/runs"
)

// Tree stores Start's files with the change made in them, and gives their tree.
func (x Extract) Tree(ctx context.Context) (string, error) {
	git := x.Repo.Git().AsSent()
	base, err := git.Tree(ctx, x.Start)
	if err != nil {
		return "", err
	}
	files, err := x.transplant(ctx, git, base, new(protocol.BranchPreview))
	if err != nil {
		return "", err
	}
	built := chain{git: git, tree: base}
	err = built.add(ctx, files, func(string) (string, error) { return "", nil })
	return built.tree, err
}

// MergeBase merges a commit into the run's worktree, unless that is done. It commits any conflicts
// with their markers, so that no merge is left unfinished, and a swarm's lanes get them too.
// The caller holds the run's lock.
func MergeBase(ctx context.Context, run runs.Run, config protocol.Config, base string) error {
	if err := Make(ctx, run, config); err != nil {
		return err
	}
	team, err := workTreeOf(ctx, run, config)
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
	checkout, err := OpenCheckout(ctx, run, config)
	if err != nil {
		return "", err
	}
	defer checkout.Close()
	if now, err := checkout.Snapshot(ctx); err != nil || now.Tree != was.Tree || now.Head != was.Head {
		return "", err
	}
	team, err := workTreeOf(ctx, run, config)
	if err != nil {
		return "", err
	}
	tip, _, err := team.commit(ctx, aroundSetUpSubject)
	return tip, err
}

// workTreeOf is for an added run, which always has a worktree.
func workTreeOf(ctx context.Context, run runs.Run, config protocol.Config) (workTree, error) {
	w, err := run.Worktree()
	user, userErr := gitcli.Top(ctx, run.Project.Root)
	if err := cmp.Or(err, userErr); err != nil {
		return workTree{}, err
	} else if w == nil {
		return workTree{}, errors.New("the record of the run's worktree is gone")
	}
	return compareBranch(ctx, user.WithIdentity(ctx), *w).workTree(run, RepoOptions(run, config)), nil
}
