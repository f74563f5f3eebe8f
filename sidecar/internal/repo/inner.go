package repo

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
)

// examineFolder tells a plain folder from an inner repository: a submodule, or
// one that is merely nested. A snapshot holds its files, and a baseline at most its commit.
func (s *scanner) examineFolder(at *place, stat fileStat, staged trackedName) (item, error) {
	name, dir := staged.name, s.onDisk(at.path+staged.name)
	files := item{name: name, mode: filemode.Dir, folder: &folder{stat: stat}}
	if staged.folder != nil {
		return files, nil
	}
	inner, isRepository, _ := repositoryAt(dir) // to git, a broken .git is none
	var link item
	if staged.file.is(filemode.Submodule) {
		link = item{name: name, mode: filemode.Submodule, hash: staged.file.hash()}
	}
	switch {
	case !isRepository && link.hash.IsZero():
		return files, nil
	case s.forBaseline:
		return s.linkTo(at.path+name, inner, link), nil
	case !isRepository && isEmptyFolder(dir), inner.commonDir == s.commonDir:
		// A submodule that is not checked out has no files, and another worktree's are not this one's.
		return link, nil
	case s.intoGit:
		return item{}, errPrivate
	}
	files.folder.inner = &inner
	return files, nil
}

// linkTo gives a submodule's commit. Any other repository stays as it is
// committed, if at all, as no clone could fetch the commit that it is at.
func (s *scanner) linkTo(dir string, inner layout, staged item) item {
	if inner.gitDir == "" {
		return staged
	}
	if commit := inner.nestedCommit(); !commit.IsZero() && s.isSubmodule(dir) {
		return item{name: path.Base(dir), mode: filemode.Submodule, hash: commit}
	}
	s.leaveOut(dir, WhyNested)
	return staged
}

// stagedNested lists, from the project's folder, the left-out repositories that the index links to.
func (l layout) stagedNested(staged *stagingArea, leftOut []protocol.LeftOut) (paths []string) {
	for _, file := range leftOut {
		start, end := staged.span(l.prefix + file.Path)
		if file.Why == WhyNested && start < end && staged.records[start].path == l.prefix+file.Path {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func (l layout) isSubmodule(dir string) bool {
	file := l.onDisk(".gitmodules")
	text, _ := readText(file) // One that cannot be read declares none.
	settings, _ := parseConfig(file, text)
	return slices.ContainsFunc(settings, func(s setting) bool {
		return strings.HasSuffix(s.key, ".path") && path.Clean(s.value) == dir
	})
}

func isEmptyFolder(dir string) bool {
	names, _ := os.ReadDir(dir)
	return len(names) == 0
}

// enterInner puts an inner repository's own index, ignore rules and settings in
// force. Where one of them is missing or damaged, its files are work all the same.
func (s *scanner) enterInner(at *place, inner layout) {
	at.ignored, at.tracked, at.rules = false, nil, ignoreRules{}
	if inner.gitDir == "" {
		return
	}
	settings, _ := inner.readConfig()
	at.rules, _ = inner.repositoryIgnores(settings, at.path)
	at.trust = trustOf(settings)
	cached, _ := s.caches.inner.LoadOrStore(at.path, &indexCache{})
	if staged, err := cached.(*indexCache).read(inner, settings.hasForeignObjects()); err == nil {
		at.tracked = staged.top
	}
}
