package repo

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/repo/disk"
)

// UnfinishedError refuses a baseline in the middle of one of git's operations.
type UnfinishedError struct {
	// Operation is as Unfinished names it.
	Operation string
}

func (e *UnfinishedError) Error() string {
	switch e.Operation {
	case unresolvedConflict:
		return "git has unresolved conflicts; resolve the files that `git status` lists, and `git add` them"
	case "bisect":
		return "a git bisect is unfinished; end it with `git bisect reset`"
	}
	return fmt.Sprintf("a git %[1]s is unfinished; finish it with `git %[1]s --continue`, or undo it with `git %[1]s --abort`", e.Operation)
}

// unresolvedConflict is what `git stash pop` or `git merge --squash` can leave.
const unresolvedConflict = "conflict resolution"

// Unfinished names the operation that git is in the middle of: "merge",
// "rebase", "cherry-pick", "revert", "am", "bisect", "conflict resolution" or "".
func (r *Repo) Unfinished() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.unfinished()
}

func (r *Repo) unfinished() string {
	// A rebase comes first, as it works by way of the others.
	for _, sign := range []struct{ file, operation string }{
		{"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"rebase-merge", "rebase"},
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisect"},
	} {
		// A reftable holds these two itself.
		isRef := sign.file == "CHERRY_PICK_HEAD" || sign.file == "REVERT_HEAD"
		if disk.Exists(filepath.Join(r.dir.GitDir, sign.file)) || isRef && r.hasRef(sign.file) {
			return sign.operation
		}
	}
	// Between two commits of a series, only its list is left.
	if todo, _ := disk.ReadText(filepath.Join(r.dir.GitDir, "sequencer", "todo")); strings.HasPrefix(todo, "revert") {
		return "revert"
	} else if todo != "" {
		return "cherry-pick"
	}
	// An unreadable index is reported by whatever needs it next.
	if staged, err := r.files.ReadIndex(); err == nil && staged.Conflicted {
		return unresolvedConflict
	}
	return ""
}

func (r *Repo) hasRef(name string) bool {
	commit, _ := r.refs.Resolve(context.Background(), name) // a broken git is reported by whatever needs it next
	return commit != ""
}
