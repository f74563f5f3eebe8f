package repo

import (
	"context"
	"maps"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/refs"
)

// Branch is the branch that is checked out, or "" for a detached HEAD.
func (r *Repo) Branch(ctx context.Context) (string, error) { return r.refs.Branch(ctx) }

// Branches lists those that have a commit, sorted.
func (r *Repo) Branches(ctx context.Context) ([]string, error) {
	commits, err := r.refs.List(ctx, gitcli.Heads, "")
	maps.DeleteFunc(commits, func(_, commit string) bool { return commit == "" })
	return slices.Sorted(maps.Keys(commits)), err
}

// Contains reports whether HEAD is known to reach a revision. Every HEAD reaches "".
func (r *Repo) Contains(ctx context.Context, revision string) bool {
	return revision == "" || r.dir.Git().Reaches(ctx, refs.Head, revision)
}

// IsOn reports whether the checkout is still on the branch where work was left at
// the commit head, which may be unknown. A branch that was renamed, or merged and
// deleted, goes on in whichever has that commit; now is then its new name.
func (r *Repo) IsOn(ctx context.Context, branch, head string) (now string, on bool, err error) {
	switch now, err = r.Branch(ctx); {
	case err != nil, !r.IsRepository(), now == "" && r.Unfinished() != "": // a rebase detaches HEAD
		return branch, true, err
	case branch == "":
		return now, now == "" && r.Contains(ctx, head), nil
	case now == branch:
		return now, true, nil
	}
	tip, err := r.dir.Git().Resolve(ctx, "refs/heads/"+branch)
	return now, tip == "" && now != "" && r.Contains(ctx, head), err
}

// Stashes lists the commits in the stash.
func (r *Repo) Stashes(ctx context.Context) []string {
	if !r.hasRef("refs/stash") {
		return nil
	}
	commits, _ := r.Git().Run(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--") // It fails if the last has just gone.
	return strings.Fields(commits)
}
