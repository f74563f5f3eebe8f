package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/secret"
	"autodev/sidecar/internal/workspace"
)

// PreviewMerge is what Merge would bring in and on which branch, the user's changes that
// it would leave uncommitted, and the credentials that it must be told to allow.
func PreviewMerge(ctx context.Context, run *control.Run, branch string) (preview protocol.MergePreview, err error) {
	run = withBranchOf(run, branch)
	w, state, err := mergeable(run, branch)
	if err != nil {
		return preview, err
	}
	team, _, err := run.Team()
	if err != nil {
		return preview, err
	}
	pending, err := workspace.Uncommitted(ctx, run.Run, team.Config)
	if err != nil {
		return preview, err
	}
	preview.BaselineView = *control.PendingView(repo.Pending{Branch: pending.Branch, Changes: pending.Changes})
	work, err := workspace.NewWork(ctx, run.Run, w, team.Config)
	if err != nil {
		return preview, err
	}
	if preview.Incoming, err = work.Shipment(ctx, 0, w.Seed); err != nil {
		return preview, err
	}
	if preview.Warnings, err = warningsOf(run, w, state); err != nil {
		return preview, err
	}
	preview.Credentials, err = newCredentials(ctx, run, w, team.Config, work, state.Allowed)
	return preview, err
}

// warningsOf are those of the run that had the worktree, which may be an archived one.
func warningsOf(run *control.Run, w runs.Worktree, state *rules.State) (_ []protocol.Line, err error) {
	for _, archived := range runs.Archived(run.Project) {
		if its, _ := archived.Worktree(); its != nil && its.Name == w.Name {
			if state, err = ledger.Read(archived); err != nil {
				return nil, err
			}
		}
	}
	return warnings(state), nil
}

// newCredentials finds those that the work of a worktree adds, less the allowed.
func newCredentials(ctx context.Context, run *control.Run, w runs.Worktree, config protocol.Config, work workspace.Commits, allowed []string) ([]protocol.Credential, error) {
	dir := run.Project.Root
	if run.HasFiles(w) {
		dir = run.WorktreePath(w)
	}
	known, err := knownSecrets(ctx, run, workspace.RepoOptions(run.Run, config), dir)
	if err != nil {
		return nil, err
	}
	return workspace.Screen{Known: known, Allowed: allowed}.Find(ctx, work)
}

// knownSecrets are those of the environment, the user's checkout and the one that the team worked in.
func knownSecrets(ctx context.Context, run *control.Run, options repo.Options, checkout string) (*secret.Known, error) {
	known := new(secret.Known)
	known.LearnEnv(run.Env)
	err := repo.LearnSecretsIn(ctx, run.Project.Root, options, known)
	if err == nil && checkout != run.Project.Root {
		err = repo.LearnSecretsIn(ctx, checkout, options, known)
	}
	return known, err
}

// Merge brings the work of the run's worktree into the user's checkout, or with
// a branch, that of an archived run's. allow holds the IDs of the credentials that may come with it.
func Merge(ctx context.Context, run *control.Run, branch string, allow []string) (protocol.MergeResult, error) {
	run = withBranchOf(run, branch)
	unlock, err := lockCheckout(ctx, run)
	if err != nil {
		return protocol.MergeResult{}, err
	}
	defer unlock()
	w, state, err := mergeable(run, branch)
	if err != nil {
		return protocol.MergeResult{}, err
	}
	team, _, err := run.Team()
	if err != nil {
		return protocol.MergeResult{}, err
	}
	lock, err := run.LockStopped(ctx)
	if err != nil {
		return protocol.MergeResult{}, err
	}
	defer lock.Close()
	work, err := workspace.NewWork(ctx, run.Run, w, team.Config)
	if err != nil {
		return protocol.MergeResult{}, err
	}
	if found, err := newCredentials(ctx, run, w, team.Config, work, slices.Concat(state.Allowed, allow)); err != nil {
		return protocol.MergeResult{}, err
	} else if len(found) > 0 {
		return protocol.MergeResult{}, credentialError("nothing was merged", "merge", found)
	}
	if err := passHook(ctx, run, w, state, team.Config); err != nil {
		return protocol.MergeResult{}, err
	}
	if ctx, err = control.PointOfNoReturn(ctx); err != nil {
		return protocol.MergeResult{}, err
	}
	result, err := workspace.Merge(ctx, run.Run, w, team.Config)
	if current, _ := run.Worktree(); err == nil && current != nil && current.Name == w.Name {
		current.Merged = state.Seq
		if err = run.SetWorktree(*current); err == nil {
			result.Worktree, err = retire(ctx, run, *current)
		}
	}
	return result, err
}

// mergeable finds the worktree that branch names, if the user may merge it now.
func mergeable(run *control.Run, branch string) (none runs.Worktree, state *rules.State, err error) {
	if err := cmp.Or(run.Authorize(), run.CheckNotRetired(), checkoutIsFree(run)); err != nil {
		return none, nil, err
	}
	if state, err = ledger.Read(run.Run); err != nil {
		return none, nil, err
	}
	w, err := run.Worktree()
	switch {
	case err != nil:
		return none, nil, err
	case control.Alive(state):
		return none, nil, errors.New("the run is still running; wait for it, or run `autodev pause` first")
	case branch != "" && (w == nil || w.Branch() != branch):
		archived, err := runs.ArchivedWorktree(run.Project, branch)
		return archived, state, err
	case w == nil:
		return none, nil, errors.New("this run has no worktree to merge; for an archived run's, name its branch, which `git branch --list \"autodev/*\"` shows")
	case run.AddedID() != "" && !state.Started():
		return none, nil, errors.New("the run has not started, so there is nothing to merge")
	case control.HoldsMerge(state):
		return none, nil, errors.New("a gate is open or its approval unused, and merging could change what it ships; settle it first")
	}
	return *w, state, nil
}

// passHook refuses to merge a worktree whose work the pre-commit hook refuses,
// as it may after a run that stopped short of done.
func passHook(ctx context.Context, run *control.Run, w runs.Worktree, state *rules.State, config protocol.Config) error {
	// This machine has no record of what a lead on another one committed.
	_, shared := run.Sharing(state.Begin.Run)
	unjudged := state.AwaitsHook(config) || shared && state.Status != protocol.Completed
	current, err := run.Worktree()
	if err != nil || current != nil && current.Name == w.Name && !unjudged {
		return err
	}
	evidence, err := runHook(ctx, run, state, config, "merge", w.Seed, func() (workspace.Copy, error) { return workspace.CopyOfWorktree(ctx, run.Run, w, config) })
	if evidence != "" {
		return fmt.Errorf("nothing was merged, as the work does not pass your %s\n\n"+
			"Mend it in %s, or have the team do so with `autodev send`. To merge it as it is, %s", evidence, run.WorktreePath(w), skipHooks)
	}
	return err
}

const skipHooks = `set "commitHooks": false in .autodev/config.json, and confirm`

// runHook has the pre-commit hook, if there is one, judge what a copy has and base lacks.
// It gives the evidence if that fails. purpose begins the names of its logs.
func runHook(ctx context.Context, run *control.Run, state *rules.State, config protocol.Config, purpose, base string, copyOf func() (workspace.Copy, error)) (evidence string, err error) {
	hooks, err := workspace.Hooks(ctx, run.Run, config, state.Started())
	if err != nil || hooks[""] == nil {
		return "", err
	}
	work, err := copyOf()
	if err != nil {
		return "", err
	}
	log := func(name string) string { return filepath.Join(run.ChecksDir(), purpose+"-"+name+".log") }
	shell := workspace.Shell{Run: run.Run, Env: run.Env, Allowed: workspace.Allowing(config, state.Granted)}
	setup := check.Setup(config, shell, log("setup"))
	results, err := check.Pass{Shell: shell, Log: log, Commit: &check.Commit{Hook: *hooks[""], Copy: work, Setup: setup, Base: base}}.Run(ctx)
	if names, evidence := rules.Failures(results); len(names) > 0 {
		return evidence, nil
	}
	return "", err
}
