package workspace

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/runs"
)

// OpenCheckout opens the checkout that run's run works in.
func OpenCheckout(ctx context.Context, run runs.Run, config protocol.Config) (*repo.Repo, error) {
	dir, err := run.Checkout()
	if err != nil {
		return nil, err
	}
	return repo.Open(ctx, dir, RepoOptions(run, config))
}

// RepoOptions are what a config asks of git.
func RepoOptions(run runs.Run, config protocol.Config) repo.Options {
	return repo.Options{Checkpoints: config.Checkpoints, MaxFileBytes: int64(config.MaxFileMB * (1 << 20)), Store: run.ObjectsDir()}
}
