package workspace

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/runs"
)

// NewWork is all that the lane's merge would bring, committed or not.
func (l Lane) NewWork(ctx context.Context) (Commits, error) {
	s, err := l.readyWorkTree()
	if err != nil {
		return Commits{}, err
	}
	return s.newWork(ctx)
}

// NewWork is all that Merge would bring from a run's worktree, committed or not.
func NewWork(ctx context.Context, of runs.Run, w runs.Worktree, config protocol.Config) (Commits, error) {
	user, err := gitcli.Top(ctx, of.Project.Root)
	if err != nil {
		return Commits{}, err
	}
	run := compareBranch(ctx, user.WithIdentity(ctx), w)
	if !of.HasFiles(w) {
		return Commits{Git: user, Base: run.base(), Tips: []string{branchRef(w)}}, nil
	}
	return run.workTree(of, RepoOptions(of, config)).newWork(ctx)
}

func (s workTree) newWork(ctx context.Context) (Commits, error) {
	w, err := s.work(ctx)
	if err != nil {
		return Commits{}, err
	}
	rest, err := s.git.CommitTree(ctx, w.tree, "autodev: uncommitted work", w.parents...)
	return Commits{Git: s.git, Base: s.base, Tips: []string{rest}, Uncommitted: rest}, err
}
