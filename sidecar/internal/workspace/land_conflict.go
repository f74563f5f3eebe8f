package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"autodev/sidecar/internal/repo/gitcli"
)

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
