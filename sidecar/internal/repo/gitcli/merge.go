package gitcli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/text"
)

// Merge is `git merge`, whatever the user has set for their own merges.
func (g Git) Merge(ctx context.Context, args ...string) error {
	plain := []string{"merge", "--quiet", "--ff", "--commit", "--no-squash", "--no-edit", "--no-autostash", "--no-verify-signatures"}
	return g.Finish(ctx, append(plain, args...)...)
}

// movedAside is the end of the name that git gives a file when a folder needs its place.
var movedAside = text.Pattern(`~[0-9a-f]{40,}$`)

// MergeCommits merges in memory. The tree is of no use if any path conflicts.
func (g Git) MergeCommits(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	// A folder that only one side has would otherwise pass for one that the other moved.
	quiet := g.WithConfig("merge.directoryRenames=false")
	output, err := quiet.Run(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories", ours, theirs)
	const usage = 129
	if failed, ok := errors.AsType[*Error](err); ok && failed.Code == usage {
		return "", nil, errors.New("this merge needs git 2.38 or later, from https://git-scm.com/downloads")
	} else if ok && failed.Code == 1 && strings.Count(failed.Output, "\x00") > 1 {
		output = failed.Output
	} else if err != nil {
		return "", nil, err
	}
	items := strings.Split(output, "\x00")
	for _, path := range items[1 : len(items)-1] {
		conflicts = append(conflicts, movedAside().ReplaceAllString(path, ""))
	}
	return items[0], conflicts, nil
}

// MergedTree is the tree that `git merge` would make of two commits. It fails if they conflict,
// or if only a worktree of ours can tell. g is at the top of a checkout.
func (g Git) MergedTree(ctx context.Context, ours, theirs string) (string, error) {
	if tree, ok := directly(g, func(d Direct) (string, error) { return d.Merge(ours, theirs) }); ok {
		return tree, nil
	}
	// A driver would run in this checkout, and may write there.
	if g.Do(ctx, "config", "--get-regexp", `^merge\..*\.driver$`) == nil {
		return "", errors.New("git's config names a merge driver")
	}
	// Git would merge each file as this checkout's attributes say, and not as those of ours do.
	if err := g.Do(ctx, "diff-index", "--quiet", "--ignore-submodules=all", ours, "--", ":(top,glob)**/.gitattributes"); err != nil {
		return "", fmt.Errorf("the checkout has other attributes than %s: %w", ours, err)
	}
	// It would heed a file that is untracked or ignored too, in any folder above one that it merges.
	edits, err := g.Diff(ctx, ours, theirs)
	if err != nil {
		return "", err
	}
	files := map[string]bool{".gitattributes": true}
	for _, edit := range edits {
		for dir := range disk.Parents(edit.Path) {
			files[dir+"/.gitattributes"] = true
		}
	}
	for file := range files {
		if g.has(file) && g.Do(ctx, "cat-file", "-e", ours+":"+file) != nil {
			return "", fmt.Errorf("the checkout has %s, and %s does not", file, ours)
		}
	}
	return g.Run(ctx, "merge-tree", "--write-tree", "--no-messages", ours, theirs)
}

// MergeTrees is MergeCommits for two trees that were made from base.
func (g Git) MergeTrees(ctx context.Context, base, ours, theirs string) (tree string, conflicts []string, err error) {
	if ours == base {
		return theirs, nil, nil
	}
	root, err := g.CommitTree(ctx, base, "base")
	if err != nil {
		return "", nil, err
	}
	ours, errOurs := g.CommitTree(ctx, ours, "ours", root)
	theirs, errTheirs := g.CommitTree(ctx, theirs, "theirs", root)
	if err := errors.Join(errOurs, errTheirs); err != nil {
		return "", nil, fmt.Errorf("merge in memory: %w", err)
	}
	return g.MergeCommits(ctx, ours, theirs)
}

// SetMergeHead makes git take a merge of commit to be under way.
func (g Git) SetMergeHead(ctx context.Context, commit string) error {
	path, err := g.Path(ctx, "MERGE_HEAD")
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(commit+"\n"), 0o600)
}
