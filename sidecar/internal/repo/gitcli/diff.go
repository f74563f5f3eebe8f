package gitcli

import (
	"context"
	"slices"
	"strings"
)

// A link is what git records of an inner repository: one commit, and none of its
// files. A submodule is a link that .gitmodules names.
const linkMode = "160000"

// Edit is a path that differs between two trees.
type Edit struct {
	Path string
	// Old and New are hashes. IsLink means that the new one is a link.
	Old, New         string
	OldMode, NewMode string
	IsLink, IsAdded  bool
}

// Edits compares what `git diff-tree` is given.
func (g Git) Edits(ctx context.Context, args ...string) (edits []Edit, err error) {
	items, err := g.List(ctx, append([]string{"diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none"}, args...)...)
	for item := range slices.Chunk(items, 2) {
		// Each parent has a colon. The modes follow, then the hashes, with the new one last.
		parents, fields := strings.Count(item[0], ":"), strings.Fields(item[0])
		edits = append(edits, Edit{
			Path: item[1], Old: fields[parents+1], New: fields[2*parents+1],
			OldMode: fields[0][parents:], NewMode: fields[parents],
			IsLink: fields[parents] == linkMode, IsAdded: fields[2*parents+2] == "A",
		})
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
		if edits, ok := g.editsOfEach(line); ok {
			return slices.Concat(edits...), nil
		}
	}
	commits, err := g.Run(ctx, append([]string{"rev-list", "^" + base}, tips...)...)
	if err != nil || commits == "" {
		return nil, err
	}
	return g.Reading(commits+"\n").Edits(ctx, "--stdin", "-c", "--no-commit-id")
}

// editsOfEach runs no git, and so fails at a merge.
func (g Git) editsOfEach(commits []string) ([][]Edit, bool) {
	return directly(g, func(d Direct) (edits [][]Edit, err error) {
		edits = make([][]Edit, len(commits))
		for i := 0; i < len(commits) && err == nil; i++ {
			edits[i], err = d.Edits(commits[i])
		}
		return edits, err
	})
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
