package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/runs"
)

// HookCommand runs the hook in a Staged copy. As an alias, it is started as git
// starts hooks: at the top, and on Windows by git's own shell.
const HookCommand = "git " + hookAlias

const hookAlias = "pre-commit-hook"

// Staged is a Copy as a commit of some of its changes would find it.
type Staged struct {
	Scratch
	// Paths are what is staged, from the top of the repository.
	Paths []string
	hook  protocol.Hook
}

// Stage gives a Copy the hook, and stages what differs from the commit base. If only is set,
// a file that it does not name, from the project's folder, seems to be committed already.
func (s Scratch) Stage(ctx context.Context, hook protocol.Hook, base string, only func(path string) bool) (staged Staged, err error) {
	s.git = s.git.WithIdentity(ctx)
	staged = Staged{Scratch: s, hook: hook}
	if err := staged.install(ctx); err != nil {
		return staged, err
	}
	if base == "" {
		if base, err = s.git.Tree(ctx, ""); err != nil {
			return staged, err
		}
	}
	if err := s.git.Do(ctx, "add", "--all"); err != nil {
		return staged, err
	}
	whole, err := s.git.Run(ctx, "write-tree")
	if err != nil {
		return staged, err
	}
	// HEAD becomes the whole, with the changes that are to be staged taken back.
	undo, err := s.git.Diff(ctx, whole, base)
	if err != nil {
		return staged, err
	}
	undo = slices.DeleteFunc(undo, func(edit gitcli.Difference) bool {
		name, inside := strings.CutPrefix(edit.Path, s.target.prefix)
		return hasFile(hook.Files, edit.Path) || inside && strings.HasPrefix(name, project.Folder+"/") || only != nil && (!inside || !only(name))
	})
	staged.Paths = gitcli.PathsOf(undo)
	rest, err := s.git.Overlay(ctx, whole, gitcli.After(undo))
	if err != nil {
		return staged, err
	}
	head, err := s.git.CommitTree(ctx, rest, "autodev: all but the work that is judged", s.git.Commit(ctx, base))
	if err != nil {
		return staged, err
	}
	return staged, s.git.Do(ctx, "update-ref", "--no-deref", "HEAD", head)
}

// install writes the hook's files, and the alias that runs it.
func (s Staged) install(ctx context.Context) error {
	root, err := os.OpenRoot(s.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range s.hook.Files {
		mode := filemode.Regular
		if file.Link {
			mode = filemode.Symlink
		} else if file.Runs {
			mode = filemode.Executable
		}
		err = errors.Join(err, disk.Replace(root, file.Path, mode, file.Text))
	}
	quoted := "'" + strings.ReplaceAll(s.hook.Path, "'", `'\''`) + "'"
	return errors.Join(err, s.git.Do(ctx, "config", "alias."+hookAlias, "!"+quoted))
}

// SetUp runs the set-up's command, and takes back what that changes in tracked files and in the hook.
func (s Staged) SetUp(ctx context.Context, setup Setup) error {
	if setup.Command == nil {
		return nil
	}
	if err := s.untrusted(func() error { return setup.Command(ctx, s.Dir) }); err != nil {
		return err
	}
	if err := s.install(ctx); err != nil {
		return err
	}
	return s.git.Do(ctx, "checkout-index", "--all", "--force", "--index")
}

// Rewrites calls run, and returns what that changed in the staged files, as a patch.
func (s Staged) Rewrites(ctx context.Context, run func() error) (patch string, err error) {
	before, err := s.git.Run(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	if err := s.untrusted(run); err != nil {
		return "", err
	}
	if err := s.git.Do(ctx, "add", "--update"); err != nil {
		return "", err
	}
	changed, err := s.git.List(ctx, "diff-index", "--cached", "-z", "--name-only", before)
	for _, name := range changed {
		if err == nil && slices.Contains(s.Paths, name) {
			var part string
			part, err = s.git.Run(ctx, "diff-index", "--cached", "--binary", before, "--", ":(literal)"+name)
			patch += part + "\n"
		}
	}
	return patch, err
}

// CopyOfWorktree has all that merging w would bring.
func CopyOfWorktree(ctx context.Context, run runs.Run, w runs.Worktree, config protocol.Config) (c Copy, err error) {
	c = Copy{Of: run.Project.Root, Path: run.CopyPath("merge"), Files: protocol.Snapshot{Head: branchRef(w)}, Once: true, Options: RepoOptions(run, config)}
	if run.HasFiles(w) {
		c.Of = filepath.Join(run.WorktreePath(w), filepath.FromSlash(w.Prefix))
		c.Files, err = snapshotOf(ctx, c.Of, c.Options)
	}
	return c, err
}
