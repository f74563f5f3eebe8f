package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/words"
)

// ErrTargetMoved refuses a commit that lacks some of the target: what would
// land is not what was checked. Merge again.
var ErrTargetMoved = errors.New("the target branch has moved since the merge was built")

// BlockedError is a landing that git refused, as a rule because it would
// overwrite something uncommitted. Nothing has changed.
type BlockedError struct {
	Dir, Reason string
	// InTheWay are the paths that it changes, and that have uncommitted changes.
	InTheWay []string
}

func (e *BlockedError) Error() string {
	if len(e.InTheWay) > 0 {
		return fmt.Sprintf("it would overwrite uncommitted changes to %s in %s; commit them, or move them away", words.Few(e.InTheWay, shownPaths), e.Dir)
	}
	return fmt.Sprintf("the merge cannot land in %s: %s", e.Dir, e.Reason)
}

// Land fast-forwards the target to commit, and does nothing if it has landed.
// What is uncommitted in the checkout stays so, ignored files included.
func (t *Target) Land(ctx context.Context, commit string) error {
	if ahead, err := t.IsAncestor(ctx, gitcli.Heads+t.Branch, commit); err != nil {
		return err
	} else if !ahead {
		if landed, err := t.Has(ctx, commit); err != nil || landed {
			return err
		}
		return ErrTargetMoved
	}
	var err error
	if t.isCheckedOut(ctx) {
		undo, blocked := t.git.MoveSubmodules(ctx, "HEAD", commit)
		if blocked != nil {
			return &BlockedError{Dir: t.git.Dir, Reason: blocked.Error()}
		}
		if err = t.git.Merge(ctx, "--ff-only", "--no-overwrite-ignore", commit); err != nil {
			undo()
		}
	} else {
		// Unlike update-ref, fetch refuses a branch that is checked out elsewhere.
		unlock := t.lockWorktrees(true)
		defer unlock()
		err = t.git.Finish(ctx, "fetch", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", ".", commit+":"+gitcli.Heads+t.Branch)
	}
	if failed, ok := errors.AsType[*gitcli.Error](err); ok {
		return &BlockedError{t.git.Dir, failed.Output, t.uncommittedInTheWay(ctx, commit)}
	}
	return err
}

// TakeIn lands commit. If the target has moved on too, they are first merged, with path as for Merge.
func (t *Target) TakeIn(ctx context.Context, commit, path, message string) error {
	if err := t.Land(ctx, commit); !errors.Is(err, ErrTargetMoved) {
		return err
	}
	tip, err := t.Tip(ctx)
	if err != nil {
		return err
	}
	merged, err := t.Merge(ctx, tip, commit, path, message)
	if err != nil {
		return err
	}
	return t.Land(ctx, merged)
}

// Merge gives the merge of commit into base, for Land; that is base, if it has the commit. It may fail with a *ConflictError.
// A merge that git cannot make in memory is made in a worktree at path, which can also show the lines that conflict.
func (t *Target) Merge(ctx context.Context, base, commit, path, message string) (string, error) {
	if has, err := t.IsAncestor(ctx, commit, base); has || err != nil {
		return base, err
	}
	if tree, err := t.git.MergedTree(ctx, base, commit); err == nil {
		return t.git.With(t.identity()...).CommitTree(ctx, tree, message, base, commit)
	}
	scratch, err := t.Scratch(ctx, path, base)
	if err != nil {
		return "", err
	}
	defer func() { _ = scratch.Discard(ctx) }() // the next one replaces what is left
	if err := mergeOrExplain(ctx, scratch.git, commit, "--no-ff", "-m", message); err != nil {
		return "", err
	}
	return scratch.git.Run(ctx, "rev-parse", "HEAD")
}

// shownPaths is how many files an error names.
const shownPaths = 12

const maxEvidenceBytes = 8 << 10

// ConflictError is a merge that git cannot finish alone.
type ConflictError struct {
	// Paths start at the top of the repository.
	Paths []string
	// Evidence is git's report and the conflicting lines, cut to 8 kB.
	Evidence string
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("the merge conflicts in %q", e.Paths)
}

// mergeOrExplain is a merge whose conflicts come back as a *ConflictError.
func mergeOrExplain(ctx context.Context, g gitcli.Git, commit string, options ...string) error {
	err := g.Merge(ctx, append(options, "--end-of-options", commit)...)
	failed, ok := errors.AsType[*gitcli.Error](err)
	if !ok {
		return err
	}
	paths, _ := g.List(ctx, "diff", "--name-only", "-z", "--diff-filter=U")
	if len(paths) == 0 {
		return err
	}
	lines, _ := g.Run(ctx, "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--diff-filter=U")
	evidence := failed.Output + "\n\n" + lines
	if len(evidence) > maxEvidenceBytes {
		evidence = evidence[:maxEvidenceBytes] + "\n[cut]"
	}
	return &ConflictError{paths, strings.ToValidUTF8(evidence, "\uFFFD")}
}
