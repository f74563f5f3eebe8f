package repo

import (
	"context"

	"autodev/shared/protocol"
)

// format is all that depends on how a repository stores its refs and commits.
// Commits are named by their hashes, and "" is the time before the first.
type format interface {
	head(ctx context.Context) (string, error)
	// branch is "" for a detached HEAD.
	branch(ctx context.Context) (string, error)
	// advance moves HEAD's branch, provided that it is still at from.
	advance(ctx context.Context, from, to, message string) error
	// setRef sets one of AutoDev's own refs, whatever it held.
	setRef(ctx context.Context, name, commit string) error
	// hasPseudoRef looks for one of git's own refs, such as CHERRY_PICK_HEAD.
	hasPseudoRef(name string) bool

	// moves is the end of HEAD's reflog, oldest first.
	moves(ctx context.Context) ([]move, error)
	// commitsBetween lists the commits that tip has and all of old lack.
	commitsBetween(ctx context.Context, old []string, tip string) ([]logged, error)
	// projectAt identifies what a commit holds in the project's folder, less
	// .autodev/. For one that is gone the error is plumbing.ErrObjectNotFound.
	projectAt(ctx context.Context, commit string) (string, error)

	pin(ctx context.Context, name string, s protocol.Snapshot) error
	// verifyPin returns ErrMissingObject if the commit of a pin is gone.
	verifyPin(ctx context.Context, name string) error
	pins(ctx context.Context, prefix string) ([]Pinned, error)
	unpin(ctx context.Context, names []string) error
}

// noFormat serves a folder that is not a repository: it has no commits and no refs.
type noFormat struct{}

func (noFormat) head(context.Context) (string, error)                               { return "", nil }
func (noFormat) branch(context.Context) (string, error)                             { return "", nil }
func (noFormat) advance(context.Context, string, string, string) error              { return nil }
func (noFormat) setRef(context.Context, string, string) error                       { return nil }
func (noFormat) hasPseudoRef(string) bool                                           { return false }
func (noFormat) moves(context.Context) ([]move, error)                              { return nil, nil }
func (noFormat) commitsBetween(context.Context, []string, string) ([]logged, error) { return nil, nil }
func (noFormat) projectAt(context.Context, string) (string, error)                  { return "", nil }
func (noFormat) pin(context.Context, string, protocol.Snapshot) error               { return nil }
func (noFormat) verifyPin(context.Context, string) error                            { return nil }
func (noFormat) pins(context.Context, string) ([]Pinned, error)                     { return nil, nil }
func (noFormat) unpin(context.Context, []string) error                              { return nil }
