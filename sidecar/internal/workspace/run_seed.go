package workspace

import (
	"cmp"
	"context"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
)

// seedSubject is the message of the commit that holds the user's uncommitted changes.
const seedSubject = "autodev: your uncommitted changes, as the run found them"

// Uncommitted is what the user has not committed, in the whole repository: a
// project in a subfolder may need a change beside it.
func Uncommitted(ctx context.Context, run runs.Run, config protocol.Config) (repo.Pending, error) {
	user, err := gitcli.Top(ctx, run.Project.Root)
	if err != nil {
		return repo.Pending{}, err
	}
	return uncommitted(ctx, user.Dir, BaselineOptions(ctx, run, config))
}

// uncommitted refuses a checkout in which git has an operation unfinished.
func uncommitted(ctx context.Context, top string, options repo.Options) (repo.Pending, error) {
	pending, operation, err := readPending(ctx, top, options)
	if operation != "" {
		conflicts, _ := gitcli.Git{Dir: top}.List(ctx, "diff", "--name-only", "-z", "--diff-filter=U") // they only add to the error
		if len(conflicts) > 0 {
			operation += ", with conflicts in " + words.Few(conflicts, shownPaths)
		}
		return repo.Pending{}, fmt.Errorf("%s is in the middle of a %s; finish or abort it first", top, operation)
	}
	return pending, err
}

// readPending gives what a baseline of a whole checkout would commit, and git's unfinished operation, if any.
func readPending(ctx context.Context, top string, options repo.Options) (pending repo.Pending, operation string, err error) {
	checkout, err := openWhole(ctx, top, options)
	if err != nil {
		return pending, "", err
	}
	defer checkout.Close()
	pending, err = checkout.Pending(ctx)
	return pending, checkout.Unfinished(), err
}

// openWhole allows commits even with checkpoints off: a branch is made of them.
func openWhole(ctx context.Context, top string, options repo.Options) (*repo.Repo, error) {
	options.Checkpoints = true
	return repo.Open(ctx, top, options)
}

// seed returns a commit of the user's files as they are: HEAD, or a child of it
// that is on no branch. It is staged in a copy of their index.
func seed(ctx context.Context, user gitcli.Git, options repo.Options) (string, error) {
	pending, err := uncommitted(ctx, user.Dir, options)
	if err != nil {
		return "", err
	}
	head := user.Commit(ctx, "HEAD")
	if head != "" && len(pending.Changes) == 0 {
		return head, nil
	}
	mine, err := readUserChanges(ctx, user, pending)
	if err != nil {
		return "", err
	}
	defer mine.files.Discard()
	return user.WithIdentity(ctx).CommitTree(ctx, mine.disk, seedSubject, head)
}

// UserWork lists the changes that the user had not committed, if commit is one that AutoDev made of them.
func UserWork(ctx context.Context, checkout *repo.Repo, commit string) ([]protocol.Change, error) {
	return checkout.BaselineChanges(ctx, commit, seedSubject)
}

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
	tip, _, err := compareBranch(ctx, user.WithIdentity(ctx), earlier, *its, config).commitRest(ctx)
	if err != nil {
		return "", err
	}
	w.Seed = its.Seed
	return tip, run.SetWorktree(*w)
}
