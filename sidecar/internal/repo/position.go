package repo

import (
	"context"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/gitcli"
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
	var at Position
	if !r.IsRepository() {
		return at, nil
	}
	status, err := gitcli.Git{Dir: r.projectDir()}.Run(ctx,
		"status", "--porcelain=v2", "-z", "--branch", "--ahead-behind", "--untracked-files=all", "--no-renames", "--", ".", ":(exclude)"+ownFolder)
	// Each kind of entry has so many fields before its path.
	fields := map[string]int{"?": 1, "1": 8, "u": 10}
	for line := range strings.SplitSeq(status, "\x00") {
		kind, rest, _ := strings.Cut(line, " ")
		switch key, value, _ := strings.Cut(rest, " "); {
		case fields[kind] > 0:
			parts := strings.SplitN(line, " ", fields[kind]+1)
			// A name that is not UTF-8 must read back from JSON as it was stored.
			at.Dirty = append(at.Dirty, strings.ToValidUTF8(strings.TrimPrefix(parts[len(parts)-1], r.prefix), "\ufffd"))
		case key == "branch.oid" && value != "(initial)":
			at.Head = value
		case key == "branch.head" && value != "(detached)":
			at.Branch = value
		case key == "branch.ab":
			at.Pushed = strings.HasPrefix(value, "+0 ")
		}
	}
	slices.Sort(at.Dirty)
	at.Dirty = slices.Compact(at.Dirty)
	return at, err
}
