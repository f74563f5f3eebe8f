package repo

import (
	"context"

	"autodev/shared/protocol"
)

// format is all that depends on how a repository stores its refs and commits.
type format interface {
	// head is "" before the first commit.
	head(ctx context.Context) (string, error)
	hasNewCommit(ctx context.Context, since, now string) (bool, error)
	pin(ctx context.Context, name string, s protocol.Snapshot) error
	pins(ctx context.Context, prefix string) ([]Pinned, error)
	unpin(ctx context.Context, names []string) error
}

// noFormat serves a folder that is not a repository: it has no commits and no refs.
type noFormat struct{}

func (noFormat) head(context.Context) (string, error)                       { return "", nil }
func (noFormat) hasNewCommit(context.Context, string, string) (bool, error) { return false, nil }
func (noFormat) pin(context.Context, string, protocol.Snapshot) error       { return nil }
func (noFormat) pins(context.Context, string) ([]Pinned, error)             { return nil, nil }
func (noFormat) unpin(context.Context, []string) error                      { return nil }
