package workspace

import (
	"context"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/refs"
	"autodev/sidecar/internal/runs"
)

// othersRefs lists the files of the branches that the project's other runs work on, and for an added
// run, the user's own. Every worktree shares the folder that holds them, and must write it to commit.
func (s Shell) othersRefs(ctx context.Context, dir string) (files []string) {
	var names []string
	for _, other := range runs.Present(s.Run.Project) {
		if w, _ := other.Worktree(); w != nil && other.Dir != s.Run.Parent().Dir {
			names = append(names, branchRef(*w))
		}
	}
	if s.Run.AddedID() == "" && len(names) == 0 {
		return nil
	}
	user, err := gitdir.Discover(s.Run.Project.Root)
	if err != nil || user.CommonDir == "" {
		return nil
	}
	if s.Run.AddedID() != "" {
		branch, _ := user.Git().Branch(ctx) // A detached HEAD is on none.
		names, files = append(names, gitcli.Heads+branch), []string{user.RefPath("", refs.Head)}
	}
	own, _ := gitcli.Git{Dir: dir}.Branch(ctx)
	for _, name := range names {
		if name == gitcli.Heads+own || name == gitcli.Heads {
			continue
		}
		if err := refs.Unpack(ctx, user, name); err != nil && s.Warn != nil {
			s.Warn("The sandbox cannot guard %s: %v", name, err)
		}
		// Were a missing file listed, the one that its owner next writes would be set aside.
		if file := user.RefPath("", name); disk.Exists(file) {
			files = append(files, file)
		}
	}
	return files
}
