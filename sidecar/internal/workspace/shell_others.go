package workspace

import (
	"context"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/runs"
)

// othersRefs lists the files of the branches that the project's other runs work on, and for an added
// run, the user's own. Every worktree shares the folder that holds them, and must write it to commit.
func (s Shell) othersRefs(ctx context.Context, dir string) (files []string) {
	var refs []string
	for _, other := range runs.Present(s.Run.Project) {
		if w, _ := other.Worktree(); w != nil && other.Dir != s.Run.Parent().Dir {
			refs = append(refs, branchRef(*w))
		}
	}
	if s.Run.AddedID() == "" && len(refs) == 0 {
		return nil
	}
	user := gitcli.Git{Dir: s.Run.Project.Root}
	answer, _ := user.Run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir")
	common, usersOwn, found := strings.Cut(answer, "\n")
	if !found {
		return nil
	}
	if s.Run.AddedID() != "" {
		branch, _ := user.Branch(ctx) // A detached HEAD is on none.
		refs, files = append(refs, gitcli.Heads+branch), []string{filepath.Join(usersOwn, "HEAD")}
	}
	own, _ := gitcli.Git{Dir: dir}.Branch(ctx)
	for _, ref := range refs {
		// One that git has packed has no file. Were it listed, the file that its owner next writes would be set aside.
		if file := filepath.Join(common, filepath.FromSlash(ref)); ref != gitcli.Heads+own && ref != gitcli.Heads && disk.Exists(file) {
			files = append(files, file)
		}
	}
	return files
}
