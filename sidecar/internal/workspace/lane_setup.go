package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Setup makes a new worktree fit to work in. Nothing that it makes is committed.
type Setup struct {
	// Copy names files and folders, with wildcards, from the project's folder.
	// One that is not there is passed over.
	Copy []string
	// From is the project's folder to copy from; by default, the target's.
	From string
	// Run, if set, is then called with the worktree's project folder.
	Run func(ctx context.Context, dir string) error
}

// localFiles maps the paths that a set-up wrote to their digests. One that a
// lane has edited since is its work, unless it was copied.
type localFiles map[string]string

const copied = "copied"

func (f localFiles) has(top, path string) bool {
	was, ok := f[path]
	return ok && (was == copied || was == digest(filepath.Join(top, path)))
}

// digest is the same for all that cannot be read as a file or a link.
func digest(path string) string {
	if to, err := os.Readlink(path); err == nil {
		return "link to " + to
	}
	sum := sha256.New()
	if file, err := os.Open(path); err == nil {
		_, _ = io.Copy(sum, file)
		_ = file.Close()
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func (l Lane) setUp(ctx context.Context, setup Setup) (localFiles, error) {
	local := localFiles{}
	names, err := setup.copyTo(l.target, l.Dir())
	for _, name := range names {
		local[l.target.prefix+name] = copied
	}
	if err != nil || setup.Run == nil {
		return local, err
	}
	work, err := l.git.status(ctx)
	if err != nil {
		return nil, err
	}
	if err := setup.Run(ctx, l.Dir()); err != nil {
		return nil, err
	}
	changes, err := l.git.status(ctx)
	for _, change := range changes {
		local[change.path] = cmp.Or(local[change.path], digest(filepath.Join(l.Path, change.path)))
	}
	// A rebuilt lane has uncommitted work before it is set up.
	for _, change := range work {
		if local[change.path] != copied {
			delete(local, change.path)
		}
	}
	return local, err
}

// copyTo returns the files that it copied. It writes through no link that leaves dir.
func (s Setup) copyTo(t *Target, dir string) (names []string, err error) {
	from := os.DirFS(cmp.Or(s.From, t.dir))
	to, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer to.Close()
	visit := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains("/"+name+"/", "/.git/") {
			return err
		}
		info, err := fs.Stat(from, name)
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		names = append(names, name)
		return copyFile(from, to, name, info.Mode().Perm())
	}
	for _, pattern := range s.Copy {
		if !filepath.IsLocal(pattern) {
			return nil, fmt.Errorf("laneCopy: %q is outside the project; name a path from its folder, such as .env", pattern)
		}
		matches, err := fs.Glob(from, filepath.ToSlash(filepath.Clean(pattern)))
		for _, match := range matches {
			err = errors.Join(err, fs.WalkDir(from, match, visit))
		}
		if err != nil {
			return nil, fmt.Errorf("laneCopy: copy %q: %w", pattern, err)
		}
	}
	return names, nil
}

func copyFile(from fs.FS, to *os.Root, name string, perm fs.FileMode) error {
	data, err := fs.ReadFile(from, name)
	if err != nil {
		return err
	}
	if err := errors.Join(to.MkdirAll(filepath.Dir(name), 0o755), to.RemoveAll(name)); err != nil {
		return err
	}
	return to.WriteFile(name, data, perm)
}
