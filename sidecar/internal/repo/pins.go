package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/objects"
	"autodev/sidecar/internal/repo/refs"
)

// Pinned is a snapshot kept under a name.
type Pinned struct {
	// Name is what follows refs/autodev/, such as "RUN/12".
	Name     string
	Snapshot protocol.Snapshot
	// Time is when it was pinned, to the second.
	Time time.Time
	// Damaged means that the pin itself cannot be read, and only its name is known. Verify looks at its files.
	Damaged bool
}

// Keep pins a snapshot as the checkpoint <run>/<seq>. It does nothing with checkpoints off.
func (r *Repo) Keep(ctx context.Context, run string, seq int64, s protocol.Snapshot) error {
	if !r.options.Checkpoints {
		return nil
	}
	return r.Pin(ctx, CheckpointName(run, seq), s)
}

// CheckpointName is the name of a checkpoint's pin.
func CheckpointName(run string, seq int64) string { return fmt.Sprintf("%s/%d", run, seq) }

// Pin durably keeps a snapshot as refs/autodev/<name>, in place of any other of
// that name: a commit of its tree whose parent is its head, so that both survive
// `git gc`. One whose tree is in the private store is kept there instead.
func (r *Repo) Pin(ctx context.Context, name string, s protocol.Snapshot) error {
	if err := r.pin(ctx, name, s); err != nil {
		return fmt.Errorf("keep the checkpoint %q: %w", name, err)
	}
	return nil
}

func (r *Repo) pin(ctx context.Context, name string, s protocol.Snapshot) error {
	tree, err := objects.ParseHash(s.Tree)
	if err := cmp.Or(refs.CheckName(name), err); err != nil {
		return err
	}
	if err := r.pinCopies(name, s); err != nil {
		return err
	}
	// Nothing is ever copied from the private store into .git.
	if !r.writesToGit() || r.isPrivate() || r.private.Has(tree) && !r.objects.Has(tree) {
		return r.pinPrivately(name, s, tree)
	}
	if err := r.pinInGit(ctx, name, s); err != nil {
		return err
	}
	return r.privatePins().remove(name)
}

// Pins lists the pins whose names start with prefix, sorted by name.
func (r *Repo) Pins(ctx context.Context, prefix string) ([]Pinned, error) {
	pins, errPrivate := r.privatePins().list(prefix)
	hashes, errRefs := r.refs.List(ctx, refs.Own, prefix)
	found, err := r.history.read(ctx, slices.Collect(maps.Values(hashes)))
	if err := errors.Join(errPrivate, errRefs, err); err != nil {
		return nil, fmt.Errorf("list the checkpoints: %w", err)
	}
	commits := map[string]logged{}
	for _, commit := range found {
		commits[commit.hash] = commit
	}
	for name, hash := range hashes {
		commit, whole := commits[hash]
		pins = append(pins, Pinned{name, protocol.Snapshot{Head: commit.firstParent, Tree: commit.tree}, commit.time, !whole})
	}
	// Of two with one name the private store's is the newer, as pinning in git clears it.
	slices.SortStableFunc(pins, func(a, b Pinned) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(pins, func(a, b Pinned) bool { return a.Name == b.Name }), nil
}

// Unpin forgets pins, and passes over names that are not pinned. Their space is
// freed by Sweep, or by a later `git gc`.
func (r *Repo) Unpin(ctx context.Context, names ...string) error {
	for _, name := range names {
		if err := refs.CheckName(name); err != nil {
			return err
		}
	}
	if r.IsRepository() && len(names) > 0 {
		if err := r.refs.Delete(ctx, names); err != nil {
			return fmt.Errorf("remove checkpoints: %w", err)
		}
	}
	return r.privatePins().remove(names...)
}

// writePin leaves off a head that is gone, and does nothing if the pin is there.
func (r *Repo) writePin(ctx context.Context, name string, s protocol.Snapshot) error {
	if old, err := r.readPin(ctx, name); err == nil && old.TreeHash.String() == s.Tree && objects.FirstParent(old) == s.Head {
		return nil
	}
	head, err := objects.ParseHash(s.Head)
	if err == nil && !head.IsZero() {
		if _, err = r.objects.ReadCommit(head); err != nil {
			head = plumbing.ZeroHash
		}
	}
	if objects.UnlessMissing(err) != nil {
		return err
	}
	commit, err := r.objects.Trees().Commit(plumbing.NewHash(s.Tree), head, objects.OwnSignature(), "autodev: checkpoint "+name)
	if err != nil {
		return err
	}
	return r.refs.Set(ctx, name, commit.String())
}

// readPin returns ErrMissingObject if there is no such ref, or its commit is gone.
func (r *Repo) readPin(ctx context.Context, name string) (*object.Commit, error) {
	hash, err := r.refs.Resolve(ctx, refs.Own+name)
	if err != nil || hash == "" {
		return nil, cmp.Or(err, ErrMissingObject)
	}
	return r.objects.ReadCommit(plumbing.NewHash(hash))
}
