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

// History lists the edits of each commit after base.
func (g Git) History(ctx context.Context, base string, tips ...string) ([]Edit, error) {
	commits, err := g.Run(ctx, append([]string{"rev-list", "^" + base}, tips...)...)
	if err != nil || commits == "" {
		return nil, err
	}
	return g.Reading(commits+"\n").Edits(ctx, "--stdin", "-c", "--no-commit-id")
}

// PathsOf lists the paths of edits.
func PathsOf(edits []Edit) (paths []string) {
	for _, edit := range edits {
		paths = append(paths, edit.Path)
	}
	return paths
}

// ChangedPaths lists what commit has changed since it left base's history.
func (g Git) ChangedPaths(ctx context.Context, base, commit string) ([]string, error) {
	edits, err := g.Edits(ctx, "--merge-base", "--end-of-options", base, commit)
	return PathsOf(edits), err
}
