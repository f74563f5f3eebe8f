package repo

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"errors"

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
	if err := refs.CheckName(name); err != nil {
		return err
	}
	tree, err := objects.ParseHash(s.Tree)
	if err != nil {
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
	pins, err := r.privatePins().list(prefix)
	if err != nil {
		return nil, fmt.Errorf("list the checkpoints: %w", err)
	}
	commits, listErr := r.refs.List(ctx, prefix)
	inGit, err := r.history.readPins(ctx, commits)
	if err := errors.Join(listErr, err); err != nil {
		return nil, fmt.Errorf("list the checkpoints: %w", err)
	}
	// Of two with one name the private store's is the newer, as pinning in git clears it.
	pins = append(pins, inGit...)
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
	if old, err := r.readPin(ctx, name); err == nil && old.Snapshot.Tree == s.Tree && old.Snapshot.Head == s.Head {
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
func (r *Repo) readPin(ctx context.Context, name string) (Pinned, error) {
	commit, err := r.refs.Resolve(ctx, refs.Own+name)
	if err != nil {
		return Pinned{}, err
	} else if commit == "" {
		return Pinned{}, ErrMissingObject
	}
	return pinAt(r.objects, name, commit)
}
