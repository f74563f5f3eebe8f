package host

import (
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/workspace"
)

// Target is where the tasks of a repository land; with no name, those of the project's own.
func (w *Workspaces) Target(ctx context.Context, repo string) (target *workspace.Target, err error) {
	w.opening.Lock()
	defer w.opening.Unlock()
	switch target = w.targets[repo]; {
	case target != nil:
	case repo == "":
		target, err = w.openOwnTarget(ctx)
	case w.IsWorker():
		err = fmt.Errorf("a worker does not work in %s; %s", repo, LeadFromHome)
	default:
		target, err = w.openOtherTarget(ctx, repo)
	}
	if err == nil {
		w.targets[repo] = target
	}
	return target, err
}

// openOwnTarget follows the engine's check that the run's branch is the one checked out.
func (w *Workspaces) openOwnTarget(ctx context.Context) (*workspace.Target, error) {
	dir, err := w.Run.Checkout()
	if err != nil {
		return nil, err
	}
	return workspace.OpenTarget(ctx, dir, "", workspace.RepoOptions(w.Run, w.Team().Config))
}

// openOtherTarget keeps to the branch that the repository was on when the run first used it.
func (w *Workspaces) openOtherTarget(ctx context.Context, repo string) (*workspace.Target, error) {
	branches, err := w.Run.Targets()
	if err != nil {
		return nil, err
	}
	target, err := workspace.OpenTarget(ctx, w.RepoDir(repo), branches[repo], workspace.RepoOptions(w.Run, w.Team().Config))
	if err != nil {
		return nil, fmt.Errorf("%q, of repos in .autodev/config.json, cannot be used: %w", repo, err)
	}
	branches[repo] = target.Branch
	return target, w.Run.SetTargets(branches)
}

// Base is the commit that a task is merged with.
func (w *Workspaces) Base(ctx context.Context, target *workspace.Target) (string, error) {
	if w.Team().Config.MergeVia == protocol.MergePR {
		if err := w.FollowRemote(ctx, target); err != nil && !errors.Is(err, ErrFrozen) {
			return "", err
		}
	}
	return target.Tip(ctx)
}

// FollowRemote brings into the target what has been merged at the remote.
func (w *Workspaces) FollowRemote(ctx context.Context, target *workspace.Target) error {
	theirs, err := forge.Open(target, w.ID).FetchBranch(ctx, target.Branch)
	if err != nil || theirs == "" {
		return err
	}
	name := forge.RemoteName + "/" + target.Branch
	if err := w.Freeze.Move(func() error { return target.TakeIn(ctx, theirs, w.Run.ScratchPath("pull"), "Merge "+name) }); err != nil {
		return fmt.Errorf("bring %s into %s: %w", name, target.Branch, err)
	}
	return nil
}

// ForChecks is where the run's own checks run. The run's checkout lacks what
// lanes have installed, and what laneSetup would make of their work. If there is
// any such thing, it gives way to a copy that is set up like a merge.
func (w *Workspaces) ForChecks(ctx context.Context, shell workspace.Shell) (dir string, discard func(), err error) {
	checkout, err := w.Run.Checkout()
	if err != nil {
		return "", nil, err
	}
	target, err := w.Target(ctx, "")
	if err != nil {
		return "", nil, err
	}
	setup := w.setupIn(w.Run, "", shell, "setup.log")
	if added, err := target.HasAdditions(ctx, setup); err != nil || !added && setup.Command == nil && !w.IsWorker() {
		return checkout, func() {}, err
	} else if added {
		w.tellOnce(protocol.EventNote, "Lanes have installed dependencies. The checks have them; your own are as they were, so run your project's install command once you have the work.")
	}
	tip, err := target.Tip(ctx)
	if err != nil {
		return "", nil, err
	}
	scratch, err := target.Scratch(ctx, w.Run.ScratchPath("checks"), tip)
	if err != nil {
		return "", nil, err
	}
	discard = func() { _ = scratch.Discard(ctx) } // the next pass replaces what is left
	if err := scratch.SetUp(ctx, setup); err != nil {
		discard()
		return "", nil, fmt.Errorf("cannot set up for the checks: %w", err)
	}
	return scratch.Dir, discard, nil
}
