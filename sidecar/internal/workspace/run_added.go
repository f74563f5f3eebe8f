package workspace

import (
	"cmp"
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/runs"
)

// SeedNow returns a commit of the user's files as they are now, for a run whose worktree is
// made later. The run's branch is made at once, so that git does not collect that commit.
func SeedNow(ctx context.Context, run runs.Run, config protocol.Config) (string, error) {
	w, err := run.Worktree()
	user, userErr := gitcli.Top(ctx, run.Project.Root)
	if err := cmp.Or(err, userErr); err != nil {
		return "", err
	}
	commit, err := seed(ctx, user, BaselineOptions(ctx, run, config))
	if err != nil {
		return "", err
	}
	return commit, user.Finish(ctx, "update-ref", branchRef(*w), commit)
}

// BuildOn returns a commit with all the work of an earlier run, whose lock the caller holds.
// The run takes over that run's seed, so merging it brings in the work of both.
func BuildOn(ctx context.Context, run, earlier runs.Run, config protocol.Config) (string, error) {
	w, err := run.Worktree()
	its, itsErr := earlier.Worktree()
	user, userErr := gitcli.Top(ctx, run.Project.Root)
	if err := cmp.Or(err, itsErr, userErr); err != nil {
		return "", err
	}
	if its == nil || !earlier.HasFiles(*its) && user.Commit(ctx, branchRef(*its)) == "" {
		return SeedNow(ctx, run, config) // Its work was done in the user's checkout, or has been merged.
	}
	tip, _, err := compareBranch(ctx, user.WithIdentity(ctx), *its).commitRest(ctx, earlier, RepoOptions(earlier, config))
	if err != nil {
		return "", err
	}
	w.Seed = its.Seed
	return tip, run.SetWorktree(*w)
}
