package workspace

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
)

// OpenCheckout opens the checkout that p's run works in.
func OpenCheckout(ctx context.Context, p project.Project, config protocol.Config) (*repo.Repo, error) {
	dir, err := p.Checkout()
	if err != nil {
		return nil, err
	}
	return repo.Open(ctx, dir, RepoOptions(p, config))
}

// RepoOptions are what a config asks of git.
func RepoOptions(p project.Project, config protocol.Config) repo.Options {
	return repo.Options{Checkpoints: config.Checkpoints, MaxFileBytes: int64(config.MaxFileMB * (1 << 20)), Store: p.ObjectsDir()}
}
