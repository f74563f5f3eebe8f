package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/gitcli"
)

// Copy says how to make a scratch copy of a checkout as it is, or once was. The
// copy is a repository of its own that borrows the checkout's objects, so nothing
// that runs in it reaches the user's refs, stash or settings.
type Copy struct {
	// Of is the project's folder in the checkout, and Path is where the copy goes.
	Of, Path string
	// Files may have no Tree, for those of its Head.
	Files   protocol.Snapshot
	Options repo.Options
}

// Make replaces whatever is at Path. SetUp comes next, and Discard at the end, even after an error.
func (c Copy) Make(ctx context.Context) (Scratch, error) {
	s := Scratch{Workspace{Path: c.Path, Dir: c.Path, target: &Target{dir: c.Of, git: gitcli.Git{Dir: c.Of}}, git: gitcli.Git{Dir: c.Path}}}
	if err := errors.Join(s.discard(ctx), os.MkdirAll(c.Path, 0o700)); err != nil {
		return s, err
	}
	source, err := repo.Open(ctx, c.Of, c.Options)
	if err != nil {
		return s, err
	}
	defer source.Close()
	if source.IsRepository() {
		target, err := OpenTarget(ctx, c.Of, "HEAD", c.Options)
		if err != nil {
			return s, err
		}
		s.Workspace = target.workspace(c.Path, "")
		if err := errors.Join(s.borrow(ctx, c.Files.Head), os.MkdirAll(s.Dir, 0o755)); err != nil {
			return s, fmt.Errorf("copy %s: %w", c.Of, err)
		}
	}
	if c.Files.Tree == "" {
		return s, nil
	}
	return s, c.writeSnapshot(ctx, s.Dir)
}

// borrow makes a repository with the target's objects, refs and settings, and checks out head.
func (s Scratch) borrow(ctx context.Context, head string) error {
	from := s.target.git
	format, formatErr := from.Run(ctx, "rev-parse", "--show-object-format")
	refs, refsErr := from.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
	objects, err := from.Path(ctx, "objects")
	if err := errors.Join(formatErr, refsErr, err); err != nil {
		return err
	}
	plain := gitcli.Git{Dir: s.git.Dir, Env: []string{"GIT_DEFAULT_HASH=" + format, "GIT_DEFAULT_REF_FORMAT=files"}}
	if err := plain.Do(ctx, "init", "--quiet", "--template="); err != nil {
		return err
	}
	theirs, ours := filepath.Dir(objects), filepath.Join(s.git.Dir, ".git")
	config, err := os.ReadFile(filepath.Join(ours, "config"))
	config = fmt.Appendf(config, "[lfs]\nstorage = %s\n[include]\npath = %s\n[core]\nbare = false\nfsmonitor = false\nsparseCheckout = false\n",
		configPath(theirs, "lfs"), configPath(theirs, "config"))
	files := map[string][]byte{
		"config": config, "objects/info/alternates": []byte(filepath.ToSlash(objects) + "\n"),
		"packed-refs": []byte(strings.TrimPrefix(refs+"\n", "\n")),
	}
	for _, name := range []string{"shallow", "info/exclude", "info/attributes", "git-crypt/keys/default"} {
		if data, err := os.ReadFile(filepath.Join(theirs, name)); err == nil {
			files[name] = data
		}
	}
	for name, data := range files {
		path := filepath.Join(ours, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
	}
	if err != nil || head == "" {
		return err
	}
	return s.git.Detach(ctx, head)
}

// configPath is a path as a value in git's config.
func configPath(dir, name string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(filepath.Join(dir, name)) + `"`
}

// writeSnapshot gives dir the files of the snapshot.
func (c Copy) writeSnapshot(ctx context.Context, dir string) error {
	c.Options.Checkpoints = false // the snapshot's own objects may be in the store
	files, err := repo.Open(ctx, dir, c.Options)
	if err != nil {
		return err
	}
	defer files.Close()
	has, err := files.Snapshot(ctx)
	if err != nil {
		return err
	}
	differences, err := files.Differences(ctx, has.Tree, c.Files.Tree)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, d := range differences { // first, as a file may give way to a folder
		if d.From.Mode.IsFile() {
			err = errors.Join(err, root.Remove(d.Path))
		}
	}
	for _, d := range differences {
		if err == nil && d.To.Mode.IsFile() {
			err = writeBlob(ctx, files, root, d.Path, d.To)
		}
	}
	return err
}

func writeBlob(ctx context.Context, from *repo.Repo, to *os.Root, name string, entry repo.Entry) error {
	blob, err := from.OpenBlob(ctx, entry.Hash)
	if err != nil {
		return err
	}
	defer blob.Close()
	data, err := io.ReadAll(blob)
	if err != nil {
		return err
	}
	mode, _ := entry.Mode.ToOSFileMode() // a file's always has one
	return replaceFile(to, name, data, mode)
}

// replaceFile takes data for the target of a link, if the mode is one's.
func replaceFile(root *os.Root, name string, data []byte, mode fs.FileMode) error {
	if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o755), root.RemoveAll(name)); err != nil {
		return err
	}
	if mode&fs.ModeSymlink != 0 {
		return root.Symlink(string(data), name)
	}
	return root.WriteFile(name, data, mode.Perm())
}
