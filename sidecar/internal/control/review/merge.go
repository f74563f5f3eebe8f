package review

import (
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
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// PreviewMerge is the branch that Merge would commit on, the user's changes that it
// would leave uncommitted, and the credentials that it must be told to allow.
func PreviewMerge(ctx context.Context, run *control.Run, branch string) (preview protocol.MergePreview, err error) {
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
	preview.Credentials, err = newCredentials(ctx, run, w, team.Config, state.Allowed)
	return preview, err
}

// newCredentials finds those that the work of a worktree adds, less the allowed.
func newCredentials(ctx context.Context, run *control.Run, w runs.Worktree, config protocol.Config, allowed []string) ([]protocol.Credential, error) {
	known, options := new(secret.Known), workspace.RepoOptions(run.Run, config)
	known.LearnEnv(run.Env)
	err := repo.LearnSecretsIn(ctx, run.Project.Root, options, known)
	if err == nil && run.HasFiles(w) {
		err = repo.LearnSecretsIn(ctx, run.WorktreePath(w), options, known)
	}
	if err != nil {
		return nil, err
	}
	work, err := workspace.NewWork(ctx, run.Run, w, config)
	if err != nil {
		return nil, err
	}
	return workspace.Screen{Known: known, Allowed: allowed}.Find(ctx, work)
}

// Merge brings the work of the run's worktree into the user's checkout, or with
// a branch, that of an archived run's. allow holds the IDs of the credentials that may come with it.
func Merge(ctx context.Context, run *control.Run, branch string, allow []string) (protocol.MergeResult, error) {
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
	if found, err := newCredentials(ctx, run, w, team.Config, slices.Concat(state.Allowed, allow)); err != nil {
		return protocol.MergeResult{}, err
	} else if len(found) > 0 {
		return protocol.MergeResult{}, fmt.Errorf("nothing was merged, as the work adds a credential:\n%s\n"+
			"Have the team take it out with `autodev send`, or allow it by answering `autodev merge` in a terminal or the editor", words.Credentials(found))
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
		err = run.SetWorktree(*current)
	}
	return result, err
}

// mergeable finds the worktree that branch names, if the user may merge it now.
func mergeable(run *control.Run, branch string) (none runs.Worktree, state *rules.State, err error) {
	if err := run.Authorize(); err != nil {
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
	hooks, err := workspace.Hooks(ctx, run.Run, config, state.Started())
	if err != nil || hooks[""] == nil {
		return err
	}
	work, err := workspace.CopyOfWorktree(ctx, run.Run, w, config)
	if err != nil {
		return err
	}
	log := func(name string) string { return filepath.Join(run.ChecksDir(), "merge-"+name+".log") }
	shell := workspace.Shell{Run: run.Run, Env: run.Env, Allowed: workspace.Allowing(config, state.Granted)}
	setup := check.Setup(config, shell, log("setup"))
	results, err := check.Pass{Shell: shell, Log: log, Commit: &check.Commit{Hook: *hooks[""], Copy: work, Setup: setup, Base: w.Seed}}.Run(ctx)
	if names, evidence := rules.Failures(results); len(names) > 0 {
		return fmt.Errorf("nothing was merged, as the work does not pass your %s\n\n"+
			"Mend it in %s, or have the team do so with `autodev send`. To merge it as it is, set \"commitHooks\": false in .autodev/config.json, and confirm",
			evidence, run.WorktreePath(w))
	}
	return err
}
