package workspace

import (
	"context"

	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/gitcli"
)

// FollowMove ties a project whose folder was renamed to its runs and worktrees again.
func FollowMove(ctx context.Context, p project.Project) error {
	// It fails outside a repository, where there are no worktrees.
	_, _ = gitcli.Git{Dir: p.Root}.Run(ctx, "worktree", "repair")
	return p.ClaimDir()
}
