package workspace

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/runs"
)

// NewWork is all that the lane's merge would bring, committed or not.
func (l Lane) NewWork(ctx context.Context) (Commits, error) {
	return l.newWork(ctx, uncommittedSubject)
}

func (l Lane) newWork(ctx context.Context, message string) (Commits, error) {
	s, err := l.readyWorkTree()
	if err != nil {
		return Commits{}, err
	}
	return s.newWork(ctx, message)
}

// NewWork is all that Merge would bring from a run's worktree, committed or not.
func NewWork(ctx context.Context, of runs.Run, w runs.Worktree, config protocol.Config) (Commits, error) {
	run, err := openBranch(ctx, of, w, config)
	if err != nil || !run.hasFiles {
		return Commits{Git: run.user, Base: run.base, Tips: []string{branchRef(w)}}, err
	}
	return run.newWork(ctx, uncommittedSubject)
}

const uncommittedSubject = "autodev: uncommitted work"

// newWork ends in a commit, on no branch, of what is uncommitted.
func (s workTree) newWork(ctx context.Context, message string) (Commits, error) {
	w, err := s.work(ctx)
	if err != nil {
		return Commits{}, err
	}
	rest, err := s.git.CommitTree(ctx, w.tree, message, w.parents...)
	return Commits{Git: s.git, Base: s.base, Tips: []string{rest}, Uncommitted: rest}, err
}
