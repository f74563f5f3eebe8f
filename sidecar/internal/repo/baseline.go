package repo

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/gitconfig"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/objects"
	"autodev/sidecar/internal/repo/refs"
	"autodev/sidecar/internal/repo/scan"
)

const (
	// BaselineSubject is the message of a baseline's commit.
	BaselineSubject = "autodev: baseline before run"
	stagedSubject   = "autodev: staged before baseline"
)

// LockedError names a lock of git's that someone else would not let go.
type LockedError = gitdir.LockedError

// Baseline is what a baseline did.
type Baseline struct {
	Pending
	// Commit is "" if there was nothing to commit.
	Commit string
	// Staged names the pin that keeps content which existed only in the index;
	// it is "" if there was none. ShowCommand reads it.
	Staged string
}

// Baseline commits the uncommitted changes in the project's folder on the
// current branch, as `git add -A . && git commit .` would without hooks or
// signing. It can return an *UnfinishedError or a *LockedError, and has then
// moved neither HEAD nor the index.
func (r *Repo) Baseline(ctx context.Context) (Baseline, error) {
	if !r.writesToGit() {
		if operation := r.Unfinished(); operation != "" {
			return Baseline{}, &UnfinishedError{Operation: operation}
		}
		pending, err := r.Pending(ctx)
		return Baseline{Pending: pending}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dir.ReclaimRefs()
	indexLock, err := r.dir.Lock(ctx, r.dir.IndexPath())
	if err != nil {
		return Baseline{}, err
	}
	defer indexLock.Release()
	if operation := r.unfinished(); operation != "" {
		return Baseline{}, &UnfinishedError{Operation: operation}
	}
	done, err := r.baseline(ctx, indexLock)
	if err != nil {
		return Baseline{}, fmt.Errorf("commit the baseline: %w", err)
	}
	return done, nil
}

// StuckLock returns the *LockedError that Baseline would, without the wait. It
// clears a lock that a dead AutoDev left, as Baseline would.
func (r *Repo) StuckLock() error {
	if !r.writesToGit() {
		return nil
	}
	return r.dir.StuckLock(r.dir.IndexPath())
}

// baseline moves the branch before the index, as git does. If it is cut short
// between the two, the next baseline mends the index.
func (r *Repo) baseline(ctx context.Context, indexLock *gitdir.Lock) (done Baseline, err error) {
	p, err := r.survey(ctx)
	if err != nil {
		return done, err
	}
	defer p.discard()
	if err := p.workOut(ctx, true); err != nil {
		return done, err
	}
	if done.Pending = p.Pending; p.indexIsCurrent && len(p.Changes) == 0 {
		return done, nil
	}
	if done.Staged, err = r.keepStaged(ctx, p); err != nil {
		return done, err
	}
	if err := p.writeIndex(indexLock); err != nil {
		return done, err
	}
	if len(p.Changes) > 0 {
		if done.Commit, err = p.commit(ctx, p.onDisk, BaselineSubject); err != nil {
			return done, err
		}
		if err := r.refs.Advance(ctx, p.head, done.Commit, "commit: "+BaselineSubject); err != nil {
			return done, err
		}
	}
	return done, indexLock.Commit()
}

// plan is a baseline that is being worked out, and has changed nothing yet.
type plan struct {
	Pending
	stager
	r    *Repo
	view scan.View
	head string
	// The project's folder as three trees, which only the stager can read.
	committed, staged, onDisk string
	indexIsCurrent            bool
}

// stager is the part of a baseline that go-git does, or else the git program.
type stager interface {
	// stage fills in the plan's trees. Unless it is to store, it writes nothing to .git.
	stage(ctx context.Context, store bool) error
	diff(ctx context.Context, from, to string) ([]Difference, error)
	// readFile returns fs.ErrNotExist for what has no bytes.
	readFile(ctx context.Context, tree, path string) ([]byte, error)
	// commit stores a child of HEAD that differs only in the project's folder.
	commit(ctx context.Context, tree, subject string) (string, error)
	writeIndex(to *gitdir.Lock) error
	discard()
}

// workOut fills in the plan, which the caller must then discard.
func (p *plan) workOut(ctx context.Context, store bool) (err error) {
	if p.head, err = p.r.refs.Resolve(ctx, refs.Head); err != nil {
		return err
	}
	if err := p.stage(ctx, store); err != nil {
		return err
	}
	all, err := p.diff(ctx, p.committed, p.onDisk)
	p.Changes = gitcli.ChangesOf(all)
	return err
}

// userSignature falls back to AutoDev's: a missing identity is no obstacle.
func userSignature(settings gitconfig.Config) object.Signature {
	user, clean := settings.Signature("author", os.Getenv), strings.NewReplacer("<", "", ">", "", "\n", "").Replace
	user.Name, user.Email = strings.TrimSpace(clean(user.Name)), strings.TrimSpace(clean(user.Email))
	if user.Name == "" || user.Email == "" {
		return objects.OwnSignature()
	}
	return user
}
