package swarm

import (
	"context"
	"fmt"

	"autodev/sidecar/internal/workspace"
)

// target is where the tasks of a repository land; with no name, those of the project's own.
func (h *host) target(ctx context.Context, repo string) (target *workspace.Target, err error) {
	h.targeting.Lock()
	defer h.targeting.Unlock()
	switch target = h.targets[repo]; {
	case target != nil:
	case repo == "":
		target, err = h.openOwnTarget(ctx)
	case h.guest():
		err = fmt.Errorf("a worker does not work in %s; %s", repo, leadFromHome)
	default:
		target, err = h.openOtherTarget(ctx, repo)
	}
	if err == nil {
		h.targets[repo] = target
	}
	return target, err
}

// openOwnTarget follows the engine's check that the run's branch is the one checked out.
func (h *host) openOwnTarget(ctx context.Context) (*workspace.Target, error) {
	dir, err := h.Run.Checkout()
	if err != nil {
		return nil, err
	}
	return workspace.OpenTarget(ctx, dir, "", workspace.RepoOptions(h.Run, h.team().Config))
}

// openOtherTarget keeps to the branch that the repository was on when the run first used it.
func (h *host) openOtherTarget(ctx context.Context, repo string) (*workspace.Target, error) {
	branches, err := h.Run.Targets()
	if err != nil {
		return nil, err
	}
	target, err := workspace.OpenTarget(ctx, h.repoDir(repo), branches[repo], workspace.RepoOptions(h.Run, h.team().Config))
	if err != nil {
		return nil, fmt.Errorf("%q, of repos in .autodev/config.json, cannot be used: %w", repo, err)
	}
	branches[repo] = target.Branch
	return target, h.Run.SetTargets(branches)
}
