package workspace

import (
	"context"
	"os"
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
