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
	if !r.IsRepository() {
		return Position{}, nil
	}
	at, lines, err := Status(ctx, r.projectDir(), "--branch", "--ahead-behind", "--", ".", ":(exclude)"+ownFolder)
	for _, line := range lines {
		// A name that is not UTF-8 must read back from JSON as it was stored.
		at.Dirty = append(at.Dirty, strings.ToValidUTF8(strings.TrimPrefix(line.Path, r.prefix), "\ufffd"))
	}
	slices.Sort(at.Dirty)
	at.Dirty = slices.Compact(at.Dirty)
	return at, err
}

// StatusLine is what `git status` says of one path.
type StatusLine struct {
	// Path starts at the top of the repository. That of an untracked repository ends in a slash.
	Path                                           string
	Untracked, Ignored, Staged, Unstaged, Unmerged bool
	// Link is an inner repository that git tracks as a commit. Moved means that it has another checked out.
	Link, Moved bool
}

// Status runs `git status` in dir, with more options. It fills in no Dirty, and
// the rest of the position only for --branch.
func Status(ctx context.Context, dir string, options ...string) (at Position, lines []StatusLine, err error) {
	args := append([]string{"status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames"}, options...)
	output, err := gitcli.Git{Dir: dir}.Run(ctx, args...)
	fieldsBeforePath := map[string]int{"1": 8, "u": 10}
	for line := range strings.SplitSeq(output, "\x00") {
		kind, rest, _ := strings.Cut(line, " ")
		switch key, value, _ := strings.Cut(rest, " "); {
		case kind == "?", kind == "!":
			lines = append(lines, StatusLine{Path: rest, Untracked: kind == "?", Ignored: kind == "!"})
		case fieldsBeforePath[kind] > 0:
			fields := strings.SplitN(line, " ", fieldsBeforePath[kind]+1)
			lines = append(lines, StatusLine{
				Path: fields[len(fields)-1], Staged: key[0] != '.', Unstaged: key[1] != '.', Unmerged: kind == "u",
				Link: value[0] == 'S', Moved: value[1] == 'C' || value[0] == 'S' && strings.ContainsAny(key, "DT"),
			})
		case key == "branch.oid" && value != "(initial)":
			at.Head = value
		case key == "branch.head" && value != "(detached)":
			at.Branch = value
		case key == "branch.ab":
			at.Pushed = strings.HasPrefix(value, "+0 ")
		}
	}
	return at, lines, err
}
