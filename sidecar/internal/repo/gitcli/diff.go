package gitcli

import (
	"context"
	"slices"
	"strings"
)

// A link is what git records of an inner repository: one commit, and none of its
// files. A submodule is a link that .gitmodules names.
const linkMode = "160000"

// Edit is a path that differs between two trees, or between a commit and all its parents.
type Edit struct {
	// Commit is set if commits were compared with their parents.
	Commit, Path string
	// Old and New are hashes, of zeros where there is no file. Olds has the hash in each parent that has the path.
	Old, New         string
	Olds             []string
	OldMode, NewMode string
	// IsLink means that the new one is a link.
	IsLink, IsAdded, IsDeleted bool
}

// NewEdit takes the mode and the hash in each parent, and then the new ones.
func NewEdit(path string, modes, hashes []string) Edit {
	last := len(modes) - 1
	olds := slices.DeleteFunc(slices.Clone(hashes[:last]), isAbsent)
	return Edit{
		Path: path, Old: hashes[0], New: hashes[last], Olds: olds, OldMode: modes[0], NewMode: modes[last],
		IsLink: modes[last] == linkMode, IsAdded: last == 1 && len(olds) == 0, IsDeleted: isAbsent(hashes[last]),
	}
}

func isAbsent(hash string) bool { return strings.Trim(hash, "0") == "" }

// Edits compares what `git diff-tree` is given.
func (g Git) Edits(ctx context.Context, args ...string) (edits []Edit, err error) {
	items, err := g.List(ctx, append([]string{"diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none"}, args...)...)
	for i, commit := 0, ""; i < len(items); i++ {
		// Each parent has a colon. The modes follow, then the hashes; the path is the next item.
		sides, fields := strings.Count(items[i], ":")+1, strings.Fields(strings.TrimLeft(items[i], ":"))
		if sides == 1 {
			commit = items[i]
			continue
		}
		i++
		edit := NewEdit(items[i], fields[:sides], fields[sides:2*sides])
		edit.Commit = commit
		edits = append(edits, edit)
	}
	return edits, err
}

// Diff compares two commits or trees.
func (g Git) Diff(ctx context.Context, from, to string) ([]Edit, error) {
	if edits, ok := directly(g, func(d Direct) ([]Edit, error) { return d.Diff(from, to) }); ok {
		return edits, nil
	}
	return g.Edits(ctx, "--end-of-options", from, to)
}

// DiffSince lists what commit has changed since it left base's history.
func (g Git) DiffSince(ctx context.Context, base, commit string) ([]Edit, error) {
	if left, ok := directly(g, func(d Direct) (string, error) { return d.MergeBase(base, commit) }); ok {
		return g.Diff(ctx, left, commit)
	}
	return g.Edits(ctx, "--merge-base", "--end-of-options", base, commit)
}

// History lists the edits of each commit after base.
func (g Git) History(ctx context.Context, base string, tips ...string) ([]Edit, error) {
	if line, ok := g.Line(base, tips); ok {
		return g.editsOfEach(ctx, line)
	}
	commits, err := g.Run(ctx, append([]string{"rev-list", "^" + base}, tips...)...)
	if err != nil || commits == "" {
		return nil, err
	}
	return g.Reading(commits+"\n").Edits(ctx, "--stdin", "-c")
}

// CommitEdits lists what each commit adds or changes.
func (g Git) CommitEdits(ctx context.Context, commits []string) ([]Edit, error) {
	edits, err := g.editsOfEach(ctx, commits)
	return slices.DeleteFunc(edits, func(edit Edit) bool { return edit.IsDeleted }), err
}

func (g Git) editsOfEach(ctx context.Context, commits []string) ([]Edit, error) {
	if edits, ok := directly(g, func(d Direct) ([]Edit, error) { return d.Edits(commits) }); ok {
		return edits, nil
	}
	return g.Reading(strings.Join(commits, "\n")+"\n").Edits(ctx, "--no-renames", "--stdin", "-c", "--root")
}

// PathsOf lists the paths of edits.
func PathsOf(edits []Edit) (paths []string) {
	for _, edit := range edits {
		paths = append(paths, edit.Path)
	}
	return paths
}

// ChangedPaths lists the paths of DiffSince.
func (g Git) ChangedPaths(ctx context.Context, base, commit string) ([]string, error) {
	edits, err := g.DiffSince(ctx, base, commit)
	return PathsOf(edits), err
}
