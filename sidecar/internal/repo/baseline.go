package repo

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
)

// Baseline is what a baseline did.
type Baseline struct {
	Pending
	// Commit is "" if there was nothing to commit.
	Commit string
	// Staged names a ref that keeps content which existed only in the index;
	// it is "" if there was none.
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
	r.reclaimRefs()
	indexLock, err := r.acquire(ctx, r.indexPath())
	if err != nil {
		return Baseline{}, err
	}
	defer indexLock.release()
	if operation := r.unfinished(); operation != "" {
		return Baseline{}, &UnfinishedError{Operation: operation}
	}
	done, err := r.baseline(ctx, indexLock)
	if err != nil {
		return Baseline{}, fmt.Errorf("commit the baseline: %w", err)
	}
	return done, nil
}

func (r *Repo) baseline(ctx context.Context, indexLock *lock) (Baseline, error) {
	found, err := r.survey(ctx)
	if err != nil {
		return Baseline{}, err
	}
	if found.needsGit {
		return r.baselineWithGit(ctx, found, indexLock)
	}
	if err := r.objects.refreshPacks(); err != nil {
		return Baseline{}, err
	}
	p, err := r.plan(ctx, true)
	if err != nil {
		return Baseline{}, err
	}
	return r.carryOut(ctx, p, indexLock)
}

// carryOut moves the branch before the index, as git does. If it is cut short
// between the two, the next baseline mends the index.
func (r *Repo) carryOut(ctx context.Context, p *plan, indexLock *lock) (Baseline, error) {
	done := Baseline{Pending: p.Pending}
	before := p.staged.under(r.prefix)
	indexIsCurrent := slices.EqualFunc(before, p.files, func(a, b *entry) bool {
		return a.Name == b.Name && a.Mode == b.Mode && a.Hash == b.Hash && a.IntentToAdd == b.IntentToAdd
	})
	if indexIsCurrent && len(p.Changes) == 0 {
		return done, nil
	}
	var err error
	if done.Staged, err = r.keepStaged(ctx, p); err != nil {
		return done, err
	}
	encoded, err := p.staged.encodeReplacing(r.prefix, p.files)
	if err != nil {
		return done, err
	}
	if err := indexLock.fill(encoded); err != nil {
		return done, err
	}
	if len(p.Changes) > 0 {
		commit, err := r.commitProject(p, p.onDisk, baselineSubject)
		if err != nil {
			return done, err
		}
		if err := r.advanceHead(ctx, p.head, commit, baselineMove); err != nil {
			return done, err
		}
		done.Commit = commit.String()
	}
	return done, indexLock.commit()
}

// commitProject stores a child of HEAD that differs only in the project's folder.
func (r *Repo) commitProject(p *plan, project plumbing.Hash, subject string) (plumbing.Hash, error) {
	tree, err := p.graft(p.headTree, segments(r.prefix), project)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return p.commit(tree, p.head.hash, userSignature(p.settings), subject)
}

// keepStaged pins the index if it holds content that is neither committed nor
// on disk, and returns the ref.
func (r *Repo) keepStaged(ctx context.Context, p *plan) (string, error) {
	entries := slices.DeleteFunc(slices.Clone(p.staged.under(r.prefix)), func(e *entry) bool { return e.IntentToAdd })
	tree := p.draftIndex(r.prefix, entries)
	staged, err := p.changes(ctx, p.committed, tree)
	if err != nil {
		return "", err
	}
	unstaged, err := p.changes(ctx, tree, p.onDisk)
	if err != nil {
		return "", err
	}
	if !losesStaged(staged, unstaged) {
		return "", nil
	}
	commit, err := r.commitProject(p, tree, stagedSubject)
	if err != nil {
		return "", err
	}
	name := stagedRef(tree.String())
	return name, r.writeRef(ctx, name, commit)
}

// losesStaged reports whether staging what is on disk would replace a staged change.
func losesStaged(staged, unstaged []protocol.Change) bool {
	replaced := map[string]bool{}
	for _, change := range unstaged {
		replaced[change.Path] = change.Kind != protocol.Added
	}
	return slices.ContainsFunc(staged, func(change protocol.Change) bool { return replaced[change.Path] })
}

func stagedRef(tree string) string { return ownRefs + "staged/" + tree[:12] }
