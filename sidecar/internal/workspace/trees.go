package workspace

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/gitcli"
)

// edit is a path that differs between two trees.
type edit struct {
	path string
	// old and new are hashes. isLink describes the new one.
	old, new        string
	isLink, isAdded bool
}

// edits compares what `git diff-tree` is given.
func (g git) edits(ctx context.Context, args ...string) (edits []edit, err error) {
	items, err := g.paths(ctx, append([]string{"diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none"}, args...)...)
	for item := range slices.Chunk(items, 2) {
		// Each parent has a colon. The modes follow, then the hashes, with the new one last.
		parents, fields := strings.Count(item[0], ":"), strings.Fields(item[0])
		edits = append(edits, edit{
			path: item[1], old: fields[parents+1], new: fields[2*parents+1],
			isLink: fields[parents] == linkMode, isAdded: fields[2*parents+2] == "A",
		})
	}
	return edits, err
}

// history lists the edits of each commit after base.
func (g git) history(ctx context.Context, base string, tips ...string) ([]edit, error) {
	commits, err := g.run(ctx, append([]string{"rev-list", "^" + base}, tips...)...)
	if err != nil || commits == "" {
		return nil, err
	}
	return g.reading(commits+"\n").edits(ctx, "--stdin", "-c", "--no-commit-id")
}

func (g git) treeOf(ctx context.Context, commit string) string {
	tree, _ := g.run(ctx, "rev-parse", "--quiet", "--verify", commit+"^{tree}")
	return tree
}

// commitTree passes over a parent that is "", as HEAD is before the first commit.
func (g git) commitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return g.reading(strings.TrimSpace(message)+"\n").run(ctx, args...)
}

// movedAside is the end of the name that git gives a file when a folder needs its place.
var movedAside = regexp.MustCompile(`~[0-9a-f]{40,}$`)

// mergeCommits merges in memory. The tree is of no use if any path conflicts.
func (g git) mergeCommits(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	// A folder that only one side has would otherwise pass for one that the other moved.
	quiet := gitcli.Git{Dir: g.dir, Env: g.env, Config: []string{"merge.directoryRenames=false"}}
	output, err := quiet.Run(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories", ours, theirs)
	const usage = 129
	if failed, ok := errors.AsType[*gitcli.Error](err); ok && failed.Code == usage {
		return "", nil, errors.New("this merge needs git 2.38 or later, from https://git-scm.com/downloads")
	} else if ok && failed.Code == 1 && strings.Count(failed.Output, "\x00") > 1 {
		output = failed.Output
	} else if err != nil {
		return "", nil, err
	}
	items := strings.Split(output, "\x00")
	for _, path := range items[1 : len(items)-1] {
		conflicts = append(conflicts, movedAside.ReplaceAllString(path, ""))
	}
	return items[0], conflicts, nil
}

// mergeTrees is mergeCommits for two trees that were made from base.
func (g git) mergeTrees(ctx context.Context, base, ours, theirs string) (tree string, conflicts []string, err error) {
	if ours == base {
		return theirs, nil, nil
	}
	root, err := g.commitTree(ctx, base, "base")
	if err != nil {
		return "", nil, err
	}
	ours, errOurs := g.commitTree(ctx, ours, "ours", root)
	theirs, errTheirs := g.commitTree(ctx, theirs, "theirs", root)
	if err := errors.Join(errOurs, errTheirs); err != nil {
		return "", nil, fmt.Errorf("merge in memory: %w", err)
	}
	return g.mergeCommits(ctx, ours, theirs)
}

func pathsOf(edits []edit) (paths []string) {
	for _, edit := range edits {
		paths = append(paths, edit.path)
	}
	return paths
}
