// Package direct answers the questions that every task of a swarm puts to git, and makes its
// plain merges and commits, in a hundredth of the time that starting git takes. It does so only
// where that is exact, moves no ref, and touches no work tree.
package direct

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/gitconfig"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/index"
	"autodev/sidecar/internal/repo/objects"
	"autodev/sidecar/internal/repo/refs"
)

// repository is what all its checkouts share.
type repository struct {
	commonDir string
	store     *objects.Store
	history   *objects.History
}

// checkout is the gitcli.Direct of one worktree, for one question.
type checkout struct {
	*repository
	dir   gitdir.Layout
	trees objects.Trees
}

// For is git, at the top of a checkout, with a Direct for each worktree of its repository, if that is of a plain kind.
func For(git gitcli.Git) gitcli.Git {
	dir, found, _ := gitdir.RepositoryAt(git.Dir) // git says what is wrong
	if !found {
		return git
	}
	settings, err := gitconfig.Read(dir)
	if err != nil || !settings.HasPlainRefs() {
		return git
	}
	folder := filepath.Join(dir.CommonDir, "objects")
	if store, err := objects.Open(folder, "", folder, gitdir.ParseSharing(settings.Text("core.sharedrepository"))); err == nil {
		git.Direct = (&repository{dir.CommonDir, store, &objects.History{Store: store}}).at
	}
	return git
}

func (r *repository) at(top string) (gitcli.Direct, error) {
	dir, found, err := gitdir.RepositoryAt(top)
	if err != nil || !found || dir.CommonDir != r.commonDir {
		return nil, gitcli.ErrNeedsGit
	}
	c := checkout{r, dir, r.store.Trees()}
	c.trees.Strict = true
	return c, nil
}

func (c checkout) Path(name string) (string, error) {
	switch {
	case name == "worktrees", strings.HasPrefix(name, gitcli.Heads):
		return filepath.Join(c.dir.CommonDir, name), nil
	case name == "index", name == "modules", strings.HasPrefix(name, "autodev-"):
		return filepath.Join(c.dir.GitDir, name), nil
	}
	return "", gitcli.ErrNeedsGit
}

func (c checkout) Links() ([]string, error) {
	staged, err := new(index.Cache).Read(c.dir, false)
	if err != nil {
		return nil, err
	}
	return staged.Links(), nil
}

func (c checkout) Branch() (string, error) { return refs.InFiles(c.dir).Branch(context.Background()) }

// Resolve knows a revision, alone or followed by ^{commit}, ^{tree} or :PATH.
func (c checkout) Resolve(name string) (string, error) {
	end := strings.IndexAny(name+"^", "^:")
	hash, err := c.revision(name[:end])
	if err != nil || hash.IsZero() || end == len(name) {
		return objects.HashText(hash), err
	}
	commit, err := c.store.ReadCommit(hash)
	switch path, isPath := strings.CutPrefix(name[end:], ":"); {
	case err != nil:
		return "", err
	case name[end:] == "^{commit}":
		return hash.String(), nil
	case c.hasStandIns():
	case name[end:] == "^{tree}":
		return commit.TreeHash.String(), nil
	case isPath && path != "" && !strings.Contains(path, "/"):
		entries, err := c.trees.Folder(commit.TreeHash)
		return objects.HashText(entries[path].Hash), err
	}
	return "", gitcli.ErrNeedsGit
}

// revision knows a whole hash, HEAD and a branch's whole name. It is zero for a branch that is not there.
func (c checkout) revision(name string) (plumbing.Hash, error) {
	if name == refs.Head || strings.HasPrefix(name, gitcli.Heads) && plumbing.ReferenceName(name).Validate() == nil {
		hash, err := refs.InFiles(c.dir).Resolve(context.Background(), name)
		return plumbing.NewHash(hash), err
	} else if !plumbing.IsHash(name) {
		return plumbing.ZeroHash, gitcli.ErrNeedsGit
	}
	return plumbing.NewHash(name), nil
}

func (c checkout) Object(hash string, maxBytes int) (string, error) {
	if !plumbing.IsHash(hash) || c.hasStandIns() {
		return "", gitcli.ErrNeedsGit
	}
	object, err := c.store.Stream(plumbing.NewHash(hash))
	if err != nil {
		return "", err
	}
	defer object.Close()
	content, err := io.ReadAll(io.LimitReader(object, int64(maxBytes)+1))
	if len(content) > maxBytes {
		return "", gitcli.ErrNeedsGit
	}
	return string(content), err
}

// hasStandIns reports whether git may see other objects or parents than are stored.
func (c checkout) hasStandIns() bool {
	exists := func(name string) bool { return disk.Exists(filepath.Join(c.commonDir, name)) }
	packed, _, err := disk.ReadFile(c.dir.PackedRefsPath())
	return disk.UnlessAbsent(err) != nil || bytes.Contains(packed, []byte(" refs/replace/")) ||
		slices.ContainsFunc([]string{"shallow", "info/grafts", "refs/replace"}, exists)
}
