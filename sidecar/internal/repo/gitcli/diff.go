package gitcli

import (
	"context"
	"strings"
)

// diffTree compares what `git diff-tree` is given.
func (g Git) diffTree(ctx context.Context, args ...string) (all []Difference, err error) {
	items, err := g.List(ctx, append([]string{"diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none"}, args...)...)
	for i, commit := 0, ""; i < len(items); i++ {
		// Each parent has a colon. The modes follow, then the hashes; the path is the next item.
		parents, fields := strings.Count(items[i], ":"), strings.Fields(strings.TrimLeft(items[i], ":"))
		if parents == 0 {
			commit = items[i]
			continue
		}
		i++
		side := func(n int) Entry { return parseEntry(fields[n], fields[parents+1+n]) }
		d := Difference{Path: items[i], From: side(0), To: side(parents), Commit: commit}
		for n := 1; n < parents; n++ {
			if hash := side(n).Hash; hash != "" {
				d.Merged = append(d.Merged, hash)
			}
		}
		all = append(all, d)
	}
	return all, err
}

// Diff compares two commits or trees. The paths are sorted, and start at the top of the repository.
func (g Git) Diff(ctx context.Context, from, to string) ([]Difference, error) {
	if all, ok := directly(g, func(d Direct) ([]Difference, error) { return d.Diff(from, to) }); ok {
		return all, nil
	}
	return g.diffTree(ctx, "--end-of-options", from, to)
}

// DiffSince lists what commit has changed since it left base's history.
func (g Git) DiffSince(ctx context.Context, base, commit string) ([]Difference, error) {
	if left, ok := directly(g, func(d Direct) (string, error) { return d.MergeBase(base, commit) }); ok {
		return g.Diff(ctx, left, commit)
	}
	return g.diffTree(ctx, "--merge-base", "--end-of-options", base, commit)
}

// History is DiffEach for the commits after base.
func (g Git) History(ctx context.Context, base string, tips ...string) ([]Difference, error) {
	if line, ok := g.Line(base, tips); ok {
		return g.DiffEach(ctx, line)
	}
	commits, err := g.Run(ctx, append([]string{"rev-list", "^" + base}, tips...)...)
	if err != nil || commits == "" {
		return nil, err
	}
	return g.DiffEach(ctx, strings.Fields(commits))
}

// DiffEach compares each commit with its parents.
func (g Git) DiffEach(ctx context.Context, commits []string) ([]Difference, error) {
	if all, ok := directly(g, func(d Direct) ([]Difference, error) { return d.DiffEach(commits) }); ok {
		return all, nil
	}
	return g.Reading(strings.Join(commits, "\n")+"\n").diffTree(ctx, "--stdin", "-c", "--root")
}

// ChangedPaths lists the paths of DiffSince.
func (g Git) ChangedPaths(ctx context.Context, base, commit string) ([]string, error) {
	edits, err := g.DiffSince(ctx, base, commit)
	return PathsOf(edits), err
}
