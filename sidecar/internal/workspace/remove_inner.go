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

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
)

// onlyCopy names an inner repository, ignored or not, that holds something which
// would be lost with the work tree's folder. It is "" if none does.
func (s workTree) onlyCopy(ctx context.Context) (found string, err error) {
	err = fs.WalkDir(os.DirFS(s.git.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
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
		found = stranded[0].clone.Dir
	}
	return found, err
}

// checkReplaceable refuses to make a workspace anew if agents may have left the only copy of something in it.
func (w Workspace) checkReplaceable(ctx context.Context) error {
	if r, _ := readRecord(w.Path); w.Branch == "" || r.Unfinished {
		return nil
	}
	s := w.workTree()
	s.rescue(ctx)
	inner, err := s.onlyCopy(ctx)
	if inner != "" {
		return fmt.Errorf("the worktree %s cannot be made anew, as the repository %s holds the only copy of some work; move that away", w.Path, inner)
	}
	return err
}

// holdsWork is true too of a repository that git cannot read.
func (s workTree) holdsWork(ctx context.Context, path string) bool {
	inner := s.git.In(path).With("GIT_CEILING_DIRECTORIES=" + filepath.Dir(s.git.In(path).Dir))
	if info, err := os.Stat(filepath.Join(inner.Dir, ".git")); err == nil && !info.IsDir() && info.Size() == 0 {
		return false // uv marks its cache so, and it is no repository
	}
	changes, err := inner.Uncommitted(ctx)
	isWork := func(c gitcli.Change) bool { return !s.local.has(s.git.Dir, path+"/"+c.Path) }
	return err != nil || slices.ContainsFunc(changes, isWork) || inner.AnyLinkHoldsStrayFiles(ctx) || inner.HasOwnCommits(ctx, s.user.In(path))
}

// strandedClone is a worktree's clone of a submodule whose folder is gone. Git keeps
// it until the worktree is forgotten, and it has commits that the user's clone lacks.
type strandedClone struct{ clone, user gitcli.Git }

func (s workTree) stranded(ctx context.Context) (found []strandedClone, err error) {
	entry, err := s.user.WorktreeEntry(ctx, s.git.Dir)
	if err != nil || entry == "" {
		return nil, err
	}
	homes, err := s.user.Path(ctx, "modules")
	if err != nil {
		return nil, err
	}
	clones := filepath.Join(entry, "modules")
	err = fs.WalkDir(os.DirFS(clones), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "objects" || !disk.Exists(filepath.Join(clones, name, "..", "HEAD")) {
			return nil //nolint:nilerr // most worktrees have no such folder
		}
		cloneDir, homeDir := filepath.Join(clones, name, ".."), filepath.Join(homes, name, "..")
		clone, home := gitAt(cloneDir, cloneDir), gitAt(homeDir, homeDir)
		if folder, _ := clone.Run(ctx, "config", "core.worktree"); !clone.In(folder).IsCheckout() && clone.HasOwnCommits(ctx, home) {
			found = append(found, strandedClone{clone, home})
		}
		return fs.SkipDir
	})
	return found, err
}

// rescue keeps the commits of stranded clones in the user's. What it cannot keep stays stranded.
func (s workTree) rescue(ctx context.Context) {
	stranded, _ := s.stranded(ctx)
	for _, each := range stranded {
		commits, _ := each.clone.OwnCommits(ctx)
		for commit := range strings.FieldsSeq(commits) {
			_ = each.user.Fetch(ctx, each.clone.Dir, commit+":"+keptRefs+commit)
		}
	}
}

// gitAt is git for a repository's own folder, whatever that says of its checkout.
func gitAt(gitDir, workTree string) gitcli.Git {
	return gitcli.Git{Dir: workTree, Env: []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + workTree}}
}
