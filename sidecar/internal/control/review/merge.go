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

// merge is a worktree that the user may merge now.
type merge struct {
	run    *control.Run
	state  *rules.State
	config protocol.Config
	// maker is the run that had the worktree: run, or an archived one.
	maker    runs.Run
	worktree runs.Worktree
}

// PreviewMerge is what Merge would bring in and on which branch, the user's changes that
// it would leave uncommitted, and the credentials that it must be told to allow.
func PreviewMerge(ctx context.Context, run *control.Run, branch string) (preview protocol.MergePreview, err error) {
	run = withBranchOf(run, branch)
	m, err := mergeable(run, branch)
	if err != nil {
		return preview, err
	}
	pending, pendingErr := workspace.Uncommitted(ctx, run.Run, m.config)
	made, err := ledger.Read(m.maker)
	if err := cmp.Or(pendingErr, err); err != nil {
		return preview, err
	}
	preview.BaselineView, preview.Warnings = *control.PendingView(repo.Pending{Branch: pending.Branch, Changes: pending.Changes}), warnings(made)
	work, found, err := m.screen(ctx, nil)
	if preview.Credentials = found; err == nil {
		preview.Incoming, err = work.Shipment(ctx, 0, m.worktree.Seed)
	}
	return preview, err
}

// screen gives the worktree's work, and the credentials that it adds, less the allowed.
func (m merge) screen(ctx context.Context, allow []string) (work workspace.Commits, found []protocol.Credential, err error) {
	if work, err = workspace.NewWork(ctx, m.run.Run, m.worktree, m.config); err != nil {
		return work, nil, err
	}
	dir := m.run.Project.Root
	if m.run.HasFiles(m.worktree) {
		dir = m.run.WorktreePath(m.worktree)
	}
	screen, err := screenOf(ctx, m.run, workspace.RepoOptions(m.run.Run, m.config), dir, m.state.Allowed, allow)
	if err == nil {
		found, err = screen.Find(ctx, work)
	}
	return work, found, err
}

// screenOf knows the secrets of the environment, of the user's checkout and of the one that the team worked in.
func screenOf(ctx context.Context, run *control.Run, options repo.Options, checkout string, allowed ...[]string) (workspace.Screen, error) {
	known := new(secret.Known)
	err := repo.LearnSecretsIn(ctx, options, known, run.Env, run.Project.Root, checkout)
	return workspace.Screen{Known: known, Allowed: slices.Concat(allowed...)}, err
}

// Merge brings the work of the run's worktree into the user's checkout, or with
// a branch, that of an archived run's. allow holds the IDs of the credentials that may come with it.
func Merge(ctx context.Context, run *control.Run, branch string, allow []string) (result protocol.MergeResult, err error) {
	run = withBranchOf(run, branch)
	if err := checkoutIsFree(run); err != nil {
		return result, err
	}
	// This keeps other merges out of the user's checkout.
	_, unlock, err := run.Current().Lock(ctx)
	if err != nil {
		return result, err
	}
	defer unlock()
	if sharesCheckout(run) { // The files must not change under the run that works there.
		lock, err := run.Current().LockStopped(ctx)
		if err != nil {
			return result, cmp.Or(checkoutIsFree(run), err) // It may have started meanwhile.
		}
		defer lock.Close()
	}
	m, err := mergeable(run, branch)
	if err != nil {
		return result, err
	}
	lock, err := run.LockStopped(ctx)
	if err != nil {
		return result, err
	}
	defer lock.Close()
	if _, found, err := m.screen(ctx, allow); err != nil {
		return result, err
	} else if len(found) > 0 {
		return result, credentialError("nothing was merged", "merge", found)
	}
	if err := m.passHook(ctx); err != nil {
		return result, err
	}
	if ctx, err = control.PointOfNoReturn(ctx); err != nil {
		return result, err
	}
	result, err = workspace.Merge(ctx, run.Run, m.worktree, m.config)
	if own, _ := run.Worktree(); err == nil && own != nil && own.Name == m.worktree.Name {
		own.Merged = m.state.Seq
		if err = run.SetWorktree(*own); err == nil {
			result.Worktree, err = retire(ctx, run, *own)
		}
	}
	return result, err
}

// mergeable finds the worktree that branch names, or with none, the run's own.
func mergeable(run *control.Run, branch string) (m merge, err error) {
	state, stateErr := ledger.Read(run.Run)
	w, err := run.Worktree()
	if err := cmp.Or(run.Authorize(), run.CheckNotRetired(), checkoutIsFree(run), stateErr, err); err != nil {
		return m, err
	}
	team, _, err := run.Team()
	m = merge{run: run, state: state, config: team.Config, maker: run.Run}
	switch {
	case control.Alive(state):
		return m, errors.New("the run is still running; wait for it, or run `autodev pause` first")
	case branch != "" && (w == nil || w.Branch() != branch):
		for _, m.maker = range runs.Archived(run.Project) {
			if w, _ := m.maker.Worktree(); w != nil && w.Branch() == branch {
				m.worktree = *w
				return m, err
			}
		}
		return m, fmt.Errorf("no run of this project had the branch %q; `git branch --list \"autodev/*\"` shows theirs", branch)
	case w == nil:
		return m, errors.New("this run has no worktree to merge; for an archived run's, name its branch, which `git branch --list \"autodev/*\"` shows")
	case run.AddedID() != "" && !state.Started():
		return m, errors.New("the run has not started, so there is nothing to merge")
	case control.HoldsMerge(state):
		return m, errors.New("a gate is open or its approval unused, and merging could change what it ships; settle it first")
	}
	m.worktree = *w
	return m, err
}

// passHook refuses to merge a worktree whose work the pre-commit hook refuses,
// as it may after a run that stopped short of done.
func (m merge) passHook(ctx context.Context) error {
	// This machine has no record of what a lead on another one committed.
	_, shared := m.run.Sharing(m.state.Begin.Run)
	if unjudged := m.maker.Ended() || m.state.AwaitsHook(m.config) || shared && m.state.Status != protocol.Completed; !unjudged {
		return nil
	}
	evidence, err := runHook(ctx, m.run, m.state, m.config, "merge", m.worktree.Seed, func() (workspace.Copy, error) {
		return workspace.CopyOfWorktree(ctx, m.run.Run, m.worktree, m.config)
	})
	if evidence != "" {
		return fmt.Errorf("nothing was merged, as the work does not pass your %s\n\n"+
			"Mend it in %s, or have the team do so with `autodev send`. To merge it as it is, %s", evidence, m.run.WorktreePath(m.worktree), skipHooks)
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
