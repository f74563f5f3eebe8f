package repo

import (
	"context"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/scan"
)

// Position is where a checkout stands, as `git status` has it.
type Position struct {
	// Branch is empty when HEAD is detached, and Head before the first commit.
	Branch, Head string
	// Pushed means that the branch's upstream holds Head.
	Pushed bool
	// Dirty lists the uncommitted paths in the project's folder, less .autodev/, in order.
	Dirty []string
}

// Position is zero for a folder that is in no repository. It writes nothing.
func (r *Repo) Position(ctx context.Context) (Position, error) {
	if !r.IsRepository() {
		return Position{}, nil
	}
	head, lines, err := gitcli.Git{Dir: r.Root()}.Status(ctx, "--branch", "--ahead-behind", "--", ".", ":(exclude)"+scan.OwnFolder)
	at := Position{Branch: head["branch.head"], Head: head["branch.oid"], Pushed: strings.HasPrefix(head["branch.ab"], "+0 ")}
	for _, line := range lines {
		// A name that is not UTF-8 must read back from JSON as it was stored.
		at.Dirty = append(at.Dirty, strings.ToValidUTF8(strings.TrimPrefix(line.Path, r.dir.Prefix), "\ufffd"))
	}
	slices.Sort(at.Dirty)
	at.Dirty = slices.Compact(at.Dirty)
	return at, err
}
