package scan

import (
	"path"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitconfig"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/ignore"
	"autodev/sidecar/internal/repo/index"
)

// repositoryIgnores reads the sources that lie outside the work tree, whose top is at base.
func repositoryIgnores(l gitdir.Layout, settings gitconfig.Config, base string) (ignore.Rules, error) {
	rules := ignore.Rules{FoldCase: settings.Flag("core.ignorecase", false)}
	rules, err := rules.WithFile(settings.UserFile(l, "core.excludesfile", "ignore"), base)
	if err != nil {
		return rules, err
	}
	return rules.WithFile(l.ExcludePath(), base)
}

// Ignores reports which paths the ignore rules match. Paths start at the project's
// folder, and one that ends in "/" is a folder. stored reads a .gitignore of the
// project's; if it is nil, those on disk count.
func (r *Scanner) Ignores(paths []string, stored func(path string) ([]byte, error)) ([]bool, error) {
	v, err := r.viewWith(&index.Index{})
	if err != nil {
		return nil, err
	}
	m := ignoreMatcher{v, map[string]folderState{}, stored}
	ignored := make([]bool, len(paths))
	for i, name := range paths {
		name, isFolder := strings.CutSuffix(name, "/")
		in, err := m.folder(path.Dir(name))
		if err != nil {
			return nil, err
		}
		ignored[i] = in.ignored || in.rules.Ignores(in.path, path.Base(name), isFolder)
	}
	return ignored, nil
}

// ignoreMatcher reads the rules of each folder once.
type ignoreMatcher struct {
	View
	folders map[string]folderState
	stored  func(path string) ([]byte, error)
}

func (m ignoreMatcher) folder(dir string) (at folderState, err error) {
	if known, ok := m.folders[dir]; ok {
		return known, nil
	}
	if at = m.start; dir != "." {
		parent, err := m.folder(path.Dir(dir))
		if err != nil {
			return at, err
		}
		at = parent.enter(path.Base(dir))
		if inner, isRepository, _ := gitdir.RepositoryAt(m.dir.OnDisk(at.path)); isRepository && !at.ignored {
			settings, _ := gitconfig.Read(inner) // as in a scan
			at.rules, _ = repositoryIgnores(inner, settings, at.path)
		}
	}
	switch {
	case at.ignored:
	case m.stored == nil:
		at.rules, err = at.rules.WithFolder(m.dir.OnDisk(at.path), at.path)
	default:
		var rules []byte
		rules, err = m.stored(path.Join(dir, ignore.FileName))
		at.rules = at.rules.WithText(disk.AsText(rules), at.path)
	}
	m.folders[dir] = at
	return at, err
}
