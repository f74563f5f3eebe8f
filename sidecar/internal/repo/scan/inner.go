package scan

import (
	"path"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"context"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitconfig"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/ignore"
	"autodev/sidecar/internal/repo/index"
	"autodev/sidecar/internal/repo/refs"
)

// examineFolder tells a plain folder from an inner repository: a submodule, or
// one that is merely nested. A snapshot holds its files, and a baseline at most its commit.
func (s *walker) examineFolder(at *folderState, stat disk.Stat, staged index.Child) (item, error) {
	name := staged.Name
	files := item{name: name, mode: filemode.Dir, folder: &folder{stat: stat}}
	if staged.Folder != nil {
		return files, nil
	}
	dir := s.Dir.OnDisk(at.path + name)
	inner, isRepository, _ := gitdir.RepositoryAt(dir) // to git, a broken .git is none
	var link item
	if staged.File.Is(filemode.Submodule) {
		link = item{name: name, mode: filemode.Submodule, hash: staged.File.Hash()}
	}
	switch {
	case !isRepository && link.hash.IsZero():
		return files, nil
	case s.forBaseline:
		return s.linkTo(at.path+name, inner, link), nil
	case !isRepository && disk.IsEmptyFolder(dir), inner.CommonDir == s.Dir.CommonDir:
		// A submodule that is not checked out has no files, and another worktree's are not this one's.
		return link, nil
	case s.intoGit:
		return item{}, ErrPrivate
	}
	files.folder.inner = &inner
	return files, nil
}

// linkTo gives a submodule's commit. Any other repository stays as it is
// committed, if at all, as no clone could fetch the commit that it is at.
func (s *walker) linkTo(dir string, inner gitdir.Layout, staged item) item {
	if inner.GitDir == "" {
		return staged
	}
	if commit := nestedCommit(inner); !commit.IsZero() && gitconfig.IsSubmodule(s.Dir, dir) {
		return item{name: path.Base(dir), mode: filemode.Submodule, hash: commit}
	}
	s.leaveOut(dir, WhyNested)
	return staged
}

// enterInner puts an inner repository's own index, ignore rules and settings in
// force. Where one of them is missing or damaged, its files are work all the same.
func (s *walker) enterInner(at *folderState, inner gitdir.Layout) {
	at.ignored, at.tracked, at.rules = false, nil, ignore.Rules{}
	if inner.GitDir == "" {
		return
	}
	settings, _ := gitconfig.Read(inner)
	at.rules, _ = repositoryIgnores(inner, settings, at.path)
	at.modes = fileModesOf(settings)
	cached, _ := s.innerIndexes.LoadOrStore(at.path, &index.Cache{})
	if staged, err := cached.(*index.Cache).Read(inner, settings.HasForeignObjects()); err == nil {
		at.tracked = staged.Top
	}
}

// nestedCommit is the HEAD of an inner repository of any format, or zero if it
// has none. A longer hash than SHA-1's is cut short.
func nestedCommit(inner gitdir.Layout) plumbing.Hash {
	settings, _ := gitconfig.Read(inner) // without them, it is taken for a usual one
	head, _ := settings.OpenRefs(inner).Resolve(context.Background(), refs.Head)
	return plumbing.NewHash(head)
}
