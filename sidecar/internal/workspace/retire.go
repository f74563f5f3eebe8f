package workspace

import (
	"context"
	"os"
	"slices"
	"strings"

	"autodev/sidecar/internal/project"
)

// Each completes "it is kept because it ...".
const (
	WhyUnmerged = "holds work that is not merged"
	whyIgnored  = "holds files that git ignores"
	whyUnknown  = "cannot be read by git"
)

// WhyKeep says why w must not be removed, or "" if nothing would be lost with it.
func WhyKeep(ctx context.Context, p project.Project, w project.Worktree) string {
	user, err := topOf(ctx, p.Root)
	if err != nil {
		return whyUnknown
	}
	isMerged := func(tip string) bool { return tip == "" || tip == w.Seed || user.has(ctx, tip) }
	if !isMerged(user.resolve(ctx, branchRef(w))) {
		return WhyUnmerged
	}
	team := git{dir: p.WorktreePath(w)}
	if !p.HasFiles(w) {
		if entries, _ := os.ReadDir(team.dir); w.Ready && len(entries) > 0 {
			return whyUnknown
		}
		return ""
	}
	status, err := team.run(ctx, "status", "--porcelain", "--ignored=matching", "--untracked-files=normal", "--ignore-submodules=none")
	if err != nil {
		return whyUnknown
	}
	if !isMerged(team.resolve(ctx, "HEAD")) {
		return WhyUnmerged
	}
	why := ""
	for line := range strings.Lines(status) {
		if !strings.HasPrefix(line, "!!") {
			return WhyUnmerged
		}
		why = whyIgnored
	}
	return why
}

// Retire removes w and its branch, unless it returns a reason to keep them.
func Retire(ctx context.Context, p project.Project, w project.Worktree) (whyKept string) {
	if why := WhyKeep(ctx, p, w); why != "" {
		return why
	}
	user, path := git{dir: p.Root}, p.WorktreePath(w)
	var err error
	if p.HasFiles(w) {
		err = user.do(ctx, "worktree", "remove", path)
	} else if err = os.RemoveAll(path); err == nil {
		forget(ctx, user, path)
	}
	if err == nil && user.resolve(ctx, branchRef(w)) != "" {
		err = user.do(ctx, "branch", "--delete", "--force", w.Branch())
	}
	if err != nil {
		return "could not be removed (" + err.Error() + ")"
	}
	return ""
}

// Remove deletes the worktree and the branch, unless it returns a reason to
// keep them. Ignored files and what the set-up made go too.
func (l Lane) Remove(ctx context.Context) (whyKept string, err error) {
	record, err := l.record()
	if err != nil {
		return whyUnknown, err
	}
	tips := []string{l.target.git.resolve(ctx, heads+l.Branch)}
	if record != nil {
		changes, err := l.git.status(ctx)
		if err != nil {
			return whyUnknown, err
		}
		for _, change := range changes {
			if !record.Local.has(l.Path, change.path) {
				return WhyUnmerged, nil
			}
		}
		tips = append(tips, l.git.resolve(ctx, "HEAD"))
	}
	for _, tip := range slices.Compact(tips) {
		if landed, err := l.target.Has(ctx, tip); err != nil || tip != "" && !landed {
			return WhyUnmerged, err
		}
	}
	l.target.worktrees.Lock()
	defer l.target.worktrees.Unlock()
	if err := os.RemoveAll(l.recordPath()); err != nil {
		return "", err
	}
	if err := discard(ctx, l.target.git, l.Path); err != nil || tips[0] == "" {
		return "", err
	}
	return "", l.target.git.finish(ctx, "branch", "--delete", "--force", "--", l.Branch)
}
