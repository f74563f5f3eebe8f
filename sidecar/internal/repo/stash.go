package repo

import (
	"context"
	"strings"
)

// Stashes lists the commits in the stash.
func (r *Repo) Stashes(ctx context.Context) []string {
	if !r.hasRef("refs/stash") {
		return nil
	}
	commits, _ := r.Git().Run(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--") // It fails if the last has just gone.
	return strings.Fields(commits)
}
