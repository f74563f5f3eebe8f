package workspace

import (
	"context"
	"fmt"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
)

// Merge commits the team's work in w on the user's branch. What the user has not
// committed stays so, and staged as it was. It can be repeated after any failure.
func Merge(ctx context.Context, of runs.Run, w runs.Worktree, config protocol.Config) (protocol.MergeResult, error) {
	result := protocol.MergeResult{Branch: w.Branch()}
	run, err := openBranch(ctx, of, w, config)
	if err != nil {
		return result, err
	}
	tip, leftOut, err := run.commitRest(ctx)
	if result.LeftOut = leftOut; err != nil || run.isMerged(ctx, tip) {
		return result, err
	}
	pending, err := uncommitted(ctx, run.user.Dir, run.options)
	if err != nil {
		return result, err
	}
	result.Into = pending.Branch
	mine, err := readUserChanges(ctx, run.user, pending)
	if err != nil {
		return result, err
	}
	defer mine.files.Discard()
	commit, conflicts, err := run.combine(ctx, tip, mine.head)
	if err != nil {
		return result, err
	} else if len(conflicts) > 0 {
		return result, run.leaveConflicts(ctx, tip, conflicts, mine)
	}
	if err := mine.carryOnto(ctx, commit); err != nil {
		return result, err
	}
	// HEAD moves last. Until then the team's change looks like an edit of the user's, which merges with itself.
	if err := run.user.Finish(ctx, "update-ref", "-m", "autodev merge "+w.Branch(), "HEAD", commit, run.head); err != nil {
		return result, err
	}
	result.Commit = commit
	return result, nil
}

// commitRest commits what the agents left uncommitted, and returns the tip of their work.
func (r runBranch) commitRest(ctx context.Context) (tip string, leftOut []protocol.LeftOut, err error) {
	if r.hasFiles {
		if tip, leftOut, err = r.commit(ctx, "autodev: work that the team left uncommitted"); err != nil {
			err = fmt.Errorf("nothing is merged until this is mended in the run's worktree, %s: %w", r.git.Dir, err)
		}
		return tip, leftOut, err
	}
	if tip = r.user.Commit(ctx, branchRef(r.Worktree)); tip == "" {
		return "", nil, fmt.Errorf("there is nothing to merge: neither the worktree nor the branch %s exists", r.Branch())
	}
	r.rescue(ctx)
	r.git = r.user
	if _, err := r.deliverLinks(ctx, work{base: r.base, tree: tip, parents: []string{tip}}); err != nil {
		return "", nil, fmt.Errorf("nothing is merged until this is mended on the branch %s: %w", r.Branch(), err)
	}
	return tip, nil, nil
}

// leaveConflicts begins a merge for the user to resolve, unless something uncommitted would be caught up in it.
func (r runBranch) leaveConflicts(ctx context.Context, tip string, conflicts []string, mine *userChanges) error {
	staged, err := r.user.List(ctx, "diff-index", "--cached", "--ita-visible-in-index", "-z", "--name-only", mine.head)
	if err != nil {
		return err
	}
	onDisk, err := r.user.Diff(ctx, mine.head, mine.disk)
	if err != nil {
		return err
	}
	if entangled := overlap(conflicts, slices.Concat(staged, gitcli.PathsOf(onDisk))); len(entangled) > 0 {
		return fmt.Errorf("nothing is merged: the team's work on %s cannot be separated from your uncommitted changes there; "+
			"commit those files, and merge again", words.Few(entangled, shownPaths))
	} else if len(staged) > 0 {
		return fmt.Errorf("nothing is merged: the team's work conflicts with your commits in %s, and resolving that would commit what you have staged; "+
			"commit, unstage or stash it, and merge again", words.Few(conflicts, shownPaths))
	}
	incoming, err := r.user.DiffSince(ctx, r.base, tip)
	if err == nil {
		err = refuseOverwrite(ctx, r.user, incoming)
	}
	if err != nil {
		return err
	}
	if r.private {
		err = r.beginMerge(ctx, tip, mine.head)
	} else {
		err = r.user.Merge(ctx, "-m", r.mergeSubject(), tip)
	}
	if r.user.Commit(ctx, "MERGE_HEAD") == "" {
		return err
	}
	return fmt.Errorf("the team's work conflicts with your commits in %s\nResolve the conflicts, `git add` those files and run `git commit`, or go back with `git merge --abort`",
		words.Few(conflicts, shownPaths))
}

// beginMerge is `git merge` for a branch whose history the user must not get. What
// git records as merged is a commit that changes nothing, and names tip.
func (r runBranch) beginMerge(ctx context.Context, tip, headTree string) error {
	message := r.withTrailer(r.mergeSubject(), tip)
	change, err := r.user.CommitTree(ctx, tip+"^{tree}", message, r.merged)
	if err != nil {
		return err
	}
	note, err := r.user.CommitTree(ctx, headTree, r.withTrailer("autodev: the next commit has the team's work", tip), r.head)
	if err != nil {
		return err
	}
	if err := r.user.Finish(ctx, "cherry-pick", "--no-commit", change); err != nil {
		if unmerged, _ := r.user.Run(ctx, "ls-files", "--unmerged"); unmerged == "" {
			return err
		}
	}
	return r.user.SetMergeHead(ctx, note)
}
