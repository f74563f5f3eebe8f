package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/repo/gitcli"
)

const maxEvidenceBytes = 8 << 10

// Scratch is a workspace on no branch, for running checks. Nothing in it is kept.
type Scratch struct{ Workspace }

// Scratch checks out commit at an absolute path, in place of whatever is there.
// Merge or Plant come next, then SetUp, and Discard at the end.
func (t *Target) Scratch(ctx context.Context, path, commit string) (Scratch, error) {
	s := Scratch{t.workspace(path, "")}
	// By its hash, a branch is not taken from the user.
	start, err := t.git.run(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{commit}")
	if err != nil {
		return s, fmt.Errorf("find the commit %s: %w", commit, err)
	}
	return s, s.checkOut(ctx, start)
}

// Of reports whether the worktree is one of t's.
func (s Scratch) Of(t *Target) bool { return s.target == t }

// Reset makes the worktree as a new one at commit would be. Only its dependency
// folders and submodules stay, for SetUp to put right what differs in them.
func (s Scratch) Reset(ctx context.Context, commit string) error {
	// Without its .git file, git would look for a repository in the folders above.
	if _, err := os.Stat(filepath.Join(s.Path, ".git")); err != nil {
		return err
	}
	record, err := readRecord(s.Path)
	if err != nil {
		return err
	}
	clean := []string{"clean", "--quiet", "-ffdx"}
	for _, folder := range record.Local.dependencyFolders() {
		clean = append(clean, "--exclude="+ignoreRule(folder))
	}
	if err := s.git.do(ctx, "checkout", "--quiet", "--force", "--detach", commit); err != nil {
		return err
	}
	return errors.Join(s.git.do(ctx, clean...), os.MkdirAll(s.Dir, 0o755))
}

// Discard removes the worktree, even if ctx has ended.
func (s Scratch) Discard(ctx context.Context) error { return s.discard(context.WithoutCancel(ctx)) }

// Merge merges commit in and returns the result, for Land. It may fail with a *ConflictError.
func (s Scratch) Merge(ctx context.Context, commit, message string) (string, error) {
	if err := s.git.mergeOrExplain(ctx, commit, "--no-ff", "-m", message); err != nil {
		return "", err
	}
	return s.git.run(ctx, "rev-parse", "HEAD")
}

// Plant applies a patch in the format of `git diff`, with paths from the
// project's folder. It forgives wrong line counts, as the patch is written by hand.
func (s Scratch) Plant(ctx context.Context, patch string) error {
	if !strings.HasSuffix(patch, "\n") {
		patch += "\n"
	}
	// In a subfolder, git would skip such paths without a word.
	err := s.git.reading(patch).do(ctx, "apply", "--recount", "--unidiff-zero", "--ignore-whitespace", "--whitespace=nowarn", "--directory="+s.target.prefix)
	if err != nil {
		return fmt.Errorf("the patch does not apply: %w", err)
	}
	return nil
}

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

func (g git) mergeOrExplain(ctx context.Context, commit string, options ...string) error {
	err := g.merge(ctx, append(options, "--end-of-options", commit)...)
	failed, ok := errors.AsType[*gitcli.Error](err)
	if !ok {
		return err
	}
	paths, _ := g.paths(ctx, "diff", "--name-only", "-z", "--diff-filter=U")
	if len(paths) == 0 {
		return err
	}
	lines, _ := g.run(ctx, "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--diff-filter=U")
	evidence := failed.Output + "\n\n" + lines
	if len(evidence) > maxEvidenceBytes {
		evidence = evidence[:maxEvidenceBytes] + "\n[cut]"
	}
	return &ConflictError{paths, strings.ToValidUTF8(evidence, "\uFFFD")}
}
