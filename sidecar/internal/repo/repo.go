// Package repo is all that AutoDev knows of git.
package repo

import (
	"context"
	"errors"

	"autodev/shared/protocol"
)

// Options are the user's settings that bear on git.
type Options struct {
	Checkpoints  bool
	MaxFileBytes int64
	Store        string
}

// Repo is a project's folder within a git repository.
type Repo struct{}

// Pending is what a baseline would commit.
type Pending struct {
	Branch  string
	Changes []protocol.Change
	LeftOut []protocol.LeftOut
}

// Baseline is what a baseline did commit.
type Baseline struct {
	Pending
	Commit string
}

// UnfinishedError refuses a baseline in the middle of a merge or the like.
type UnfinishedError struct{ Operation string }

func (e *UnfinishedError) Error() string { return "unfinished " + e.Operation }

func Open(context.Context, string, Options) (*Repo, error) { return nil, errors.ErrUnsupported }
func (*Repo) Close() error                                 { return nil }
func (*Repo) GitDirs() []string                            { return nil }
func (*Repo) Unfinished() string                           { return "" }
func (*Repo) Pending(context.Context) (Pending, error)     { return Pending{}, errors.ErrUnsupported }
func (*Repo) Baseline(context.Context) (Baseline, error)   { return Baseline{}, errors.ErrUnsupported }
func (*Repo) Snapshot(context.Context) (protocol.Snapshot, error) {
	return protocol.Snapshot{}, errors.ErrUnsupported
}
func (*Repo) Keep(context.Context, string, int64, protocol.Snapshot) error {
	return errors.ErrUnsupported
}
func (*Repo) HasNewCommit(_ context.Context, _, _ protocol.Snapshot) (bool, error) {
	return false, errors.ErrUnsupported
}
func (*Repo) Changes(_ context.Context, _, _ protocol.Snapshot) ([]protocol.Change, error) {
	return nil, errors.ErrUnsupported
}
func (*Repo) ReadFile(context.Context, protocol.Snapshot, string) ([]byte, error) {
	return nil, errors.ErrUnsupported
}
