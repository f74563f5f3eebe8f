package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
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
func (s Scratch) Stage(ctx context.Context, hook protocol.Hook, base string, only func(path string) bool) (Staged, error) {
	s.git = s.git.WithIdentity(ctx)
	staged := Staged{Scratch: s, hook: hook}
	own, err := s.install(ctx, hook)
	if err != nil {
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
	changes, err := s.git.List(ctx, "diff-tree", "-r", "-z", base, whole)
	if err != nil {
		return staged, err
	}
	// HEAD becomes the whole, with the changes that are to be staged taken back.
	var undo strings.Builder
	for change := range slices.Chunk(changes, 2) {
		was, name := strings.Fields(change[0][1:]), change[1] // both modes, both hashes and a letter
		within, inside := strings.CutPrefix(name, s.target.prefix)
		if !slices.Contains(own, name) && !strings.HasPrefix(name, s.target.prefix+project.Folder+"/") && (only == nil || inside && only(within)) {
			staged.Paths = append(staged.Paths, name)
			undo.WriteString(was[0] + " " + was[2] + "\t" + name + "\x00")
		}
	}
	if err := s.git.Reading(undo.String()).Do(ctx, "update-index", "-z", "--index-info"); err != nil {
		return staged, err
	}
	rest, err := s.git.Run(ctx, "write-tree")
	if err != nil {
		return staged, err
	}
	head, err := s.git.CommitTree(ctx, rest, "autodev: all but the work that is judged", s.git.Commit(ctx, base))
	if err != nil {
		return staged, err
	}
	return staged, errors.Join(s.git.Do(ctx, "update-ref", "--no-deref", "HEAD", head), s.git.Do(ctx, "reset", "--quiet", whole, "--", "."))
}

// install returns the hook's files, which are not part of the work.
func (s Scratch) install(ctx context.Context, hook protocol.Hook) (names []string, err error) {
	root, err := os.OpenRoot(s.git.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, file := range hook.Files {
		mode := fs.FileMode(0o644)
		if file.Link {
			mode = fs.ModeSymlink
		} else if file.Runs {
			mode = 0o755
		}
		names, err = append(names, file.Path), errors.Join(err, replaceFile(root, file.Path, []byte(file.Text), mode))
	}
	quoted := "'" + strings.ReplaceAll(hook.Path, "'", `'\''`) + "'"
	return names, errors.Join(err, s.git.Do(ctx, "config", "alias."+hookAlias, "!"+quoted))
}

// SetUp runs the set-up's command, and takes back what that changes in tracked files and in the hook.
func (s Staged) SetUp(ctx context.Context, setup Setup) error {
	if setup.Command == nil {
		return nil
	}
	if err := s.untrusted(func() error { return setup.Command(ctx, s.Dir) }); err != nil {
		return err
	}
	if _, err := s.install(ctx, s.hook); err != nil {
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
func CopyOfWorktree(ctx context.Context, run runs.Run, w runs.Worktree, config protocol.Config) (Copy, error) {
	c := Copy{Of: run.Project.Root, Path: run.CopyPath("merge"), Files: protocol.Snapshot{Head: branchRef(w)}, Once: true, Options: RepoOptions(run, config)}
	if !run.HasFiles(w) {
		return c, nil
	}
	c.Of = filepath.Join(run.WorktreePath(w), filepath.FromSlash(w.Prefix))
	checkout, err := repo.Open(ctx, c.Of, c.Options)
	if err != nil {
		return c, err
	}
	defer checkout.Close()
	c.Files, err = checkout.Snapshot(ctx)
	return c, err
}
