package repo

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
)

const ownRefs = "refs/autodev/"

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
	if err := checkPinName(name); err != nil {
		return err
	}
	tree, err := parseHash(s.Tree)
	if err != nil {
		return err
	}
	// Nothing is ever copied from the private store into .git.
	if !r.writesToGit() || r.isPrivate() || r.private.has(tree) && !r.objects.has(tree) {
		return r.shelve(name, s, tree)
	}
	if err := r.pinInGit(ctx, name, s); err != nil {
		return err
	}
	return r.shelf().remove(name)
}

// Pins lists the pins whose names start with prefix, sorted by name.
func (r *Repo) Pins(ctx context.Context, prefix string) ([]Pinned, error) {
	pins, err := r.shelf().list(prefix)
	if err != nil {
		return nil, fmt.Errorf("list the checkpoints: %w", err)
	}
	inGit, err := r.format.pins(ctx, prefix)
	if err != nil {
		return nil, fmt.Errorf("list the checkpoints: %w", err)
	}
	// Of two with one name the shelf's is the newer, as pinning in git clears it.
	pins = append(pins, inGit...)
	slices.SortStableFunc(pins, func(a, b Pinned) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(pins, func(a, b Pinned) bool { return a.Name == b.Name }), nil
}

// Unpin forgets pins, and passes over names that are not pinned. Their space is
// freed by Sweep, or by a later `git gc`.
func (r *Repo) Unpin(ctx context.Context, names ...string) error {
	for _, name := range names {
		if err := checkPinName(name); err != nil {
			return err
		}
	}
	if err := r.format.unpin(ctx, names); err != nil {
		return fmt.Errorf("remove checkpoints: %w", err)
	}
	return r.shelf().remove(names...)
}

func checkPinName(name string) error {
	if err := plumbing.ReferenceName(ownRefs + name).Validate(); err != nil {
		return fmt.Errorf("%q cannot name a checkpoint: %w", name, err)
	}
	return nil
}

func pinSubject(name string) string { return "autodev: checkpoint " + name }

// commitOfPin stores a snapshot's commit. A head that is gone is left off.
func (r *Repo) commitOfPin(name string, s protocol.Snapshot) (plumbing.Hash, error) {
	head, tree, err := hashesOf(s)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if !head.IsZero() {
		if _, err := r.objects.readCommit(head); unlessMissing(err) != nil {
			return plumbing.ZeroHash, err
		} else if err != nil {
			head = plumbing.ZeroHash
		}
	}
	return newForest(r.objects).commit(tree, head, ownSignature(), pinSubject(name))
}

func (r *Repo) readPin(name string, hash plumbing.Hash) (Pinned, error) {
	commit, err := r.objects.readCommit(hash)
	if err != nil {
		return Pinned{}, err
	}
	s := protocol.Snapshot{Head: hashText(firstParent(commit)), Tree: commit.TreeHash.String()}
	return Pinned{Name: name, Snapshot: s, Time: commit.Committer.When}, nil
}

// hashText gives "" for the zero hash.
func hashText(hash plumbing.Hash) string {
	if hash.IsZero() {
		return ""
	}
	return hash.String()
}
