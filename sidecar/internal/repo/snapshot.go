package repo

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/refs"
	"autodev/sidecar/internal/repo/scan"
)

// Snapshot durably stores the bytes on disk in the project's folder. It takes
// no lock of git's, and reads only files whose stat has changed since the last.
func (r *Repo) Snapshot(ctx context.Context) (protocol.Snapshot, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	head, err := r.refs.Resolve(ctx, refs.Head)
	if err != nil {
		return protocol.Snapshot{}, err
	}
	tree, err := r.storeProject(ctx)
	if err != nil {
		return protocol.Snapshot{}, fmt.Errorf("take a snapshot: %w", err)
	}
	copied, err := r.copyUnheld(ctx)
	return protocol.Snapshot{Head: head, Tree: tree.String(), Copies: copied}, err
}

// storeProject stores the files in .git for as long as that may hold them.
func (r *Repo) storeProject(ctx context.Context) (plumbing.Hash, error) {
	view, err := r.files.View()
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if r.IsRepository() && !r.isPrivate() {
		if tree, err := r.files.Snapshot(ctx, view, r.objects, true); !errors.Is(err, scan.ErrPrivate) {
			return tree, err
		}
		if err := r.turnPrivate(); err != nil {
			return plumbing.ZeroHash, err
		}
	}
	return r.files.Snapshot(ctx, view, r.private, false)
}

// These complete "left out because it ...". Only baselines say them: snapshots hold such files.
const (
	WhyNested      = scan.WhyNested
	WhyKnownSecret = scan.WhyKnownSecret
)

// IsSecret reports whether a file was left out for its name or content.
func IsSecret(file protocol.LeftOut) bool { return strings.HasPrefix(file.Why, scan.WhySecret) }

// LeftOut lists the untracked files that the last Snapshot skipped.
func (r *Repo) LeftOut() []protocol.LeftOut {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.files.LeftOut()
}

// LeavesOut reports whether snapshots skip any file of this path and size while it is untracked.
func (r *Repo) LeavesOut(file string, size int64) bool { return r.files.LeavesOut(file, size) }

// Held is the hash of a file that the last Snapshot stored and that has not changed since, or else "".
func (r *Repo) Held(file string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if hash, held := r.files.Held(file); held {
		return hash.String()
	}
	return ""
}

// Unheld lists the outermost paths, from the project's folder, that snapshots lack because
// they are ignored or left out. They are those that the last Snapshot found, if there was one.
func (r *Repo) Unheld(ctx context.Context) ([]string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.files.AllUnheld(ctx)
}
