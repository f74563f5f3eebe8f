package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// onlyCopy names an inner repository, ignored or not, that holds something which
// would be lost with the source's folder. It is "" if none does.
func (s source) onlyCopy(ctx context.Context) (found string, err error) {
	err = fs.WalkDir(os.DirFS(s.git.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || entry.Name() != ".git" {
			return err
		}
		if path, inner := strings.CutSuffix(name, "/.git"); inner && s.holdsWork(ctx, path) {
			found = path
			return fs.SkipAll
		} else if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil || found != "" {
		return found, err
	}
	stranded, err := s.stranded(ctx)
	if len(stranded) > 0 {
		found = stranded[0].clone.dir
	}
	return found, err
}

// checkReplaceable refuses to make a workspace anew if agents may have left the only copy of something in it.
func (w Workspace) checkReplaceable(ctx context.Context) error {
	if r, _ := readRecord(w.Path); w.Branch == "" || r.Unfinished {
		return nil
	}
	s := w.source()
	s.rescue(ctx)
	inner, err := s.onlyCopy(ctx)
	if inner != "" {
		return fmt.Errorf("the worktree %s cannot be made anew, as the repository %s holds the only copy of some work; move that away", w.Path, inner)
	}
	return err
}

// holdsWork is true too of a repository that git cannot read.
func (s source) holdsWork(ctx context.Context, path string) bool {
	inner := s.git.in(path).with("GIT_CEILING_DIRECTORIES=" + filepath.Dir(s.git.in(path).dir))
	if info, err := os.Stat(filepath.Join(inner.dir, ".git")); err == nil && !info.IsDir() && info.Size() == 0 {
		return false // uv marks its cache so, and it is no repository
	}
	changes, err := inner.status(ctx)
	isWork := func(c change) bool { return !s.local.has(s.git.dir, path+"/"+c.path) }
	return err != nil || slices.ContainsFunc(changes, isWork) || inner.holdsStrays(ctx) || inner.hasOwnCommits(ctx, s.home.in(path))
}

// strandedClone is a worktree's clone of a submodule whose folder is gone. Git keeps
// it until the worktree is forgotten, and it has commits that the user's clone lacks.
type strandedClone struct{ clone, home git }

func (s source) stranded(ctx context.Context) (found []strandedClone, err error) {
	entry, err := s.home.worktreeEntry(ctx, s.git.dir)
	if err != nil || entry == "" {
		return nil, err
	}
	homes, err := s.home.ownPath(ctx, "modules")
	if err != nil {
		return nil, err
	}
	clones := filepath.Join(entry, "modules")
	err = fs.WalkDir(os.DirFS(clones), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "objects" || !exists(filepath.Join(clones, name, "..", "HEAD")) {
			return nil //nolint:nilerr // most worktrees have no such folder
		}
		clone, home := storeAt(filepath.Join(clones, name, "..")), storeAt(filepath.Join(homes, name, ".."))
		if folder, _ := clone.run(ctx, "config", "core.worktree"); !clone.in(folder).isCheckout() && clone.hasOwnCommits(ctx, home) {
			found = append(found, strandedClone{clone, home})
		}
		return fs.SkipDir
	})
	return found, err
}

// rescue keeps the commits of stranded clones in the user's. What it cannot keep stays stranded.
func (s source) rescue(ctx context.Context) {
	stranded, _ := s.stranded(ctx)
	for _, each := range stranded {
		commits, _ := each.clone.ownCommits(ctx)
		for commit := range strings.FieldsSeq(commits) {
			_ = each.home.fetchCommit(ctx, each.clone.dir, commit+":"+keptRefs+commit)
		}
	}
}

// storeAt is git in a repository's own folder, whose checkout may be gone.
func storeAt(dir string) git {
	return git{dir: dir, env: []string{"GIT_DIR=" + dir, "GIT_WORK_TREE=" + dir}}
}

// worktreeEntry is git's own folder for the worktree at path, which may be gone; "" if it has none.
func (g git) worktreeEntry(ctx context.Context, path string) (string, error) {
	folder, err := g.ownPath(ctx, "worktrees")
	parent, _ := filepath.EvalSymlinks(filepath.Dir(path)) // git records the real path
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		recorded, _ := os.ReadFile(filepath.Join(folder, entry.Name(), "gitdir"))
		if filepath.Dir(strings.TrimSpace(string(recorded))) == filepath.Join(parent, filepath.Base(path)) {
			return filepath.Join(folder, entry.Name()), err
		}
	}
	return "", err
}

// ownCommits lists, one on each line, those that HEAD, a ref or a stash reaches and no remote has.
func (g git) ownCommits(ctx context.Context) (string, error) {
	stashes, _ := g.run(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--") // fails if there is none
	return g.reading(stashes).run(ctx, "rev-list", "--single-worktree", "--all", "--stdin", "--not", "--remotes")
}

// hasOwnCommits reports whether the clone home lacks any of them. It is true too if git cannot tell.
func (g git) hasOwnCommits(ctx context.Context, home git) bool {
	own, err := g.ownCommits(ctx)
	if err != nil || own == "" {
		return err != nil
	}
	if !home.isCheckout() && !exists(filepath.Join(home.dir, "objects")) {
		return true
	}
	lacking, err := home.reading(own).run(ctx, "rev-list", "-1", "--single-worktree", "--stdin", "--not", "--all")
	return err != nil || lacking != ""
}

// holdsStrays reports whether any link's folder has files that git does not see. It is true too if git cannot tell.
func (g git) holdsStrays(ctx context.Context) bool {
	links, err := g.links(ctx)
	return err != nil || slices.ContainsFunc(links, func(path string) bool { return g.in(path).holdsStrayFiles() })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
