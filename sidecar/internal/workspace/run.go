package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/secret"
)

// Make gives the run the worktree that it has recorded, if that is not there:
// for the first time, after a kill, or after the user deleted it. The caller
// holds the run's lock. SetUpRun comes next, in the daemon, as it can take long.
//
// Nothing works in a worktree until its record says Ready, so whatever an
// interrupted Make left can be thrown away.
func Make(ctx context.Context, run runs.Run, config protocol.Config) error {
	w, err := run.Worktree()
	if err != nil || w == nil || run.HasFiles(*w) {
		return err
	}
	target, err := OpenTarget(ctx, run.Project.Root, "HEAD", RepoOptions(run, config))
	if err != nil {
		return err
	}
	worktree := target.workspace(run.WorktreePath(*w), w.Branch())
	order, _ := run.Order() // Only an added run has one, and its start has read it.
	if !w.Ready {
		w.Prefix, w.Seed = target.prefix, cmp.Or(w.Seed, order.Base)
	}
	switch {
	case w.Ready:
		err = worktree.checkRemakable(ctx)
	case w.Seed == "":
		w.Seed, err = seed(ctx, target.git, BaselineOptions(ctx, run, config))
	}
	if err != nil {
		return err
	}
	w.Ready = false
	if err := run.SetWorktree(*w); err != nil {
		return err
	}
	if err := worktree.checkOut(ctx, cmp.Or(order.Base, w.Seed)); err != nil {
		return err
	}
	w.Ready = true
	return run.SetWorktree(*w)
}

func (w Workspace) checkRemakable(ctx context.Context) error {
	if w.target.git.Commit(ctx, gitcli.Heads+w.Branch) == "" {
		return fmt.Errorf("the run's worktree and its branch %s are both gone, so it cannot go on; `autodev new-run` begins afresh", w.Branch)
	}
	return w.checkEmpty()
}

// SetUpRun sets up the worktree of the run, unless that is done or the run has none.
func SetUpRun(ctx context.Context, run runs.Run, config protocol.Config, setup Setup) error {
	w, err := run.Worktree()
	if err != nil || w == nil || !AwaitsSetUp(run) {
		return err
	}
	target, err := OpenTarget(ctx, run.Project.Root, "HEAD", RepoOptions(run, config))
	if err != nil {
		return err
	}
	return target.workspace(run.WorktreePath(*w), w.Branch()).SetUp(ctx, setup)
}

// AwaitsSetUp reports whether the run has a worktree that no agent has been let into yet.
func AwaitsSetUp(run runs.Run) bool {
	w, _ := run.Worktree() // whoever asks for the checkout is told what is wrong
	if w == nil {
		return false
	}
	record, _ := readRecord(run.WorktreePath(*w))
	return record.Unfinished
}

const aroundSetUpSubject = "autodev: uncommitted changes in the run's worktree"

// CommitAroundSetUp stands in for a baseline, and reports true, if the run's
// worktree holds files that its set-up made and that a baseline would commit.
func CommitAroundSetUp(ctx context.Context, run runs.Run, config protocol.Config) (bool, error) {
	w, err := run.Worktree()
	if err != nil || w == nil {
		return false, err
	}
	if AwaitsSetUp(run) {
		return true, nil // nobody has worked in it
	}
	team, err := openBranch(ctx, run, *w, config)
	if err != nil {
		return false, err
	}
	pending, err := uncommitted(ctx, team.git.Dir, team.options)
	isLocal := func(c protocol.Change) bool { return team.local.has(team.git.Dir, c.Path) }
	if err != nil || !slices.ContainsFunc(pending.Changes, isLocal) {
		return false, err
	}
	if config.Checkpoints {
		_, _, err = team.commit(ctx, aroundSetUpSubject)
	}
	return true, err
}

func branchRef(w runs.Worktree) string { return gitcli.Heads + w.Branch() }

// OpenCheckout opens the checkout that the run works in.
func OpenCheckout(ctx context.Context, run runs.Run, config protocol.Config) (*repo.Repo, error) {
	dir, err := run.Checkout()
	if err != nil {
		return nil, err
	}
	return repo.Open(ctx, dir, RepoOptions(run, config))
}

// RepoOptions are what a config asks of git.
func RepoOptions(run runs.Run, config protocol.Config) repo.Options {
	return repo.Options{Checkpoints: config.Checkpoints, MaxFileBytes: int64(config.MaxFileMB * (1 << 20)), Store: run.ObjectsDir()}
}

// BaselineOptions also keep the user's secrets out of a commit of their files, where no daemon knows those yet.
func BaselineOptions(ctx context.Context, run runs.Run, config protocol.Config) repo.Options {
	options := RepoOptions(run, config)
	options.Secrets = new(secret.Known)
	_ = repo.LearnSecretsIn(ctx, options, options.Secrets, os.Environ(), run.Project.Root) // Whoever reads the checkout next says what is wrong.
	return options
}

func snapshotOf(ctx context.Context, dir string, options repo.Options) (protocol.Snapshot, error) {
	checkout, err := repo.Open(ctx, dir, options)
	if err != nil {
		return protocol.Snapshot{}, err
	}
	defer checkout.Close()
	return checkout.Snapshot(ctx)
}
