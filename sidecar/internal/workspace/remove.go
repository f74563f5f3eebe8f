package workspace

import (
	"context"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
)

// Each completes "it is kept because it ...".
const (
	WhyUnmerged = "holds work that is not merged"
	whyIgnored  = "holds files that git ignores"
	whyUnknown  = "cannot be read by git"
)

// whyKeep says what would be lost with the work tree's folder and branch, or "" if
// nothing would. Files count only if inUse, and ignored ones never.
func (s workTree) whyKeep(ctx context.Context, branch string, inUse bool, isMerged func(tip string) bool) (string, error) {
	tips := []string{s.user.Commit(ctx, gitcli.Heads+branch)}
	if inUse {
		changes, err := s.git.Uncommitted(ctx)
		if err != nil {
			return whyUnknown, err
		}
		if slices.ContainsFunc(changes, func(c gitcli.Change) bool { return !s.isLocal(c) }) || s.git.AnyLinkHoldsStrayFiles(ctx) {
			return WhyUnmerged, nil
		}
		if edited := s.local.edited(s.git.Dir); len(edited) > 0 {
			return "holds an edited copy of " + words.Few(edited, shownPaths), nil
		}
		tips = append(tips, s.git.Commit(ctx, "HEAD"))
	}
	if slices.ContainsFunc(slices.Compact(tips), func(tip string) bool { return tip != "" && !isMerged(tip) }) {
		return WhyUnmerged, nil
	}
	if inner, err := s.onlyCopy(ctx); err != nil {
		return whyUnknown, err
	} else if inner != "" {
		return "holds the only copy of work in the repository " + inner, nil
	}
	return "", nil
}

// WhyKeep says why w must not be removed, or "" if nothing would be lost with it.
func WhyKeep(ctx context.Context, of runs.Run, w runs.Worktree) string {
	user, err := gitcli.Top(ctx, of.Project.Root)
	if err != nil {
		return whyUnknown
	}
	run := compareBranch(ctx, user, of, w, protocol.Config{})
	switch why, _ := run.whyKeep(ctx, w.Branch(), run.hasFiles, func(tip string) bool { return tip == w.Landed || run.isMerged(ctx, tip) }); {
	case why != "":
		return why
	case !run.hasFiles && w.Ready && !disk.IsEmptyFolder(run.git.Dir):
		return whyUnknown
	case !run.hasFiles:
		return ""
	}
	ignored, err := ignoredFiles(ctx, run.git)
	if err != nil {
		return whyUnknown
	}
	for name, f := range ignored {
		if f.isLoose() && !run.local.has(run.git.Dir, name) {
			return whyIgnored
		}
	}
	return ""
}

// Retire removes w and its branch, unless it returns a reason to keep them.
func Retire(ctx context.Context, run runs.Run, w runs.Worktree) (whyKept string) {
	if why := WhyKeep(ctx, run, w); why != "" {
		return why
	}
	defer lockOtherRuns(run.ObjectsDir(), false)()
	user, path := gitcli.Git{Dir: run.Project.Root}, run.WorktreePath(w)
	var err error
	if run.HasFiles(w) {
		// Without --force, git keeps any worktree that has a submodule. It still keeps one that is locked.
		err = user.Do(ctx, "worktree", "remove", "--force", path)
	}
	if err == nil {
		err = discardWithBranch(ctx, user, path, w.Branch())
	}
	if err != nil {
		return "could not be removed (" + err.Error() + ")"
	}
	return ""
}

// Remove deletes the worktree and the branch, unless it returns a reason to
// keep them. Ignored files and what the set-up made go too, except for an edited copy.
func (l Lane) Remove(ctx context.Context) (whyKept string, err error) {
	record, err := l.record()
	if err != nil {
		return whyUnknown, err
	}
	hasLanded := func(tip string) bool { return l.target.git.Reaches(ctx, gitcli.Heads+l.target.Branch, tip) }
	if why, err := l.workTree().whyKeep(ctx, l.Branch, record != nil, hasLanded); why != "" {
		return why, err
	}
	defer l.target.lockWorktrees(false)()
	return "", discardWithBranch(ctx, l.target.git, l.Path, l.Branch)
}

func discardWithBranch(ctx context.Context, user gitcli.Git, path, branch string) error {
	if err := discard(ctx, user, path); err != nil || user.Commit(ctx, gitcli.Heads+branch) == "" {
		return err
	}
	return user.Finish(ctx, "branch", "--delete", "--force", "--", branch)
}
