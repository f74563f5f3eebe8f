package gitcli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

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

// Apart is g for merges that have nothing to do with its checkout. They go by the .gitattributes
// files of ours. Any other goes by those on disk, tracked or not, as `git merge` does.
func (g Git) Apart() Git {
	g.apart = true
	return g
}

// MergeCommits merges in memory. The tree is of no use if any path conflicts.
func (g Git) MergeCommits(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	dir := g.Dir
	if g.apart {
		if dir, err = os.MkdirTemp("", "autodev-merge-"); err != nil {
			return "", nil, err
		}
		defer os.RemoveAll(dir)
		gitDir, err := g.Run(ctx, "rev-parse", "--absolute-git-dir")
		if err := errors.Join(err, g.writeAttributes(ctx, ours, dir)); err != nil {
			return "", nil, err
		}
		g = g.With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir)
	}
	args := []string{"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories", ours, theirs}
	// A folder that only one side has would otherwise pass for one that the other moved.
	output, err := g.WithConfig("merge.directoryRenames=false").run(ctx, args, func(cmd *exec.Cmd) { cmd.Dir = dir })
	const usage = 129
	if failed, ok := errors.AsType[*Error](err); ok && failed.Code == usage {
		return "", nil, errors.New("this merge needs git 2.38 or later, from https://git-scm.com/downloads")
	} else if ok && failed.Code == 1 && strings.Count(failed.Output, "\x00") > 1 {
		output = failed.Output
	} else if err != nil {
		return "", nil, err
	}
	items := strings.Split(output, "\x00")
	for _, name := range items[1 : len(items)-1] {
		conflicts = append(conflicts, movedAside().ReplaceAllString(name, ""))
	}
	return items[0], conflicts, nil
}

// writeAttributes writes a commit's .gitattributes files in dir. Older gits read them only from disk.
func (g Git) writeAttributes(ctx context.Context, commit, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	files, err := g.Files(ctx, commit)
	for name, file := range files {
		if path.Base(name) == ".gitattributes" && file.Mode != filemode.Symlink && !file.IsLink() {
			text, readErr := g.Output(ctx, "cat-file", "blob", file.Hash)
			err = errors.Join(err, readErr, disk.Replace(root, name, filemode.Regular, text))
		}
	}
	return err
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
	file, err := g.Path(ctx, "MERGE_HEAD")
	if err != nil {
		return err
	}
	return os.WriteFile(file, []byte(commit+"\n"), 0o600)
}
