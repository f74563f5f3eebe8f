package repo

import (
	"context"
	"errors"
	"path"
	"strings"

	"autodev/shared/protocol"
)

// Ignores reports which paths the ignore rules match, tracked or not. The
// project's .gitignore files are those on disk, or else those in a snapshot;
// rules from outside the project are always today's. Paths start at the
// project's folder, and one that ends in "/" is a folder.
func (r *Repo) Ignores(ctx context.Context, at *protocol.Snapshot, paths []string) ([]bool, error) {
	settings, err := r.readConfig()
	if err != nil {
		return nil, err
	}
	top, err := r.projectPlace(settings, &stagingArea{})
	if err != nil {
		return nil, err
	}
	m := ignoreMatcher{layout: r.layout, top: top, folders: map[string]place{}}
	m.addRules = func(p place) (ignoreRules, error) { return p.rules.withFolder(r.onDisk(p.path), p.path) }
	if at != nil {
		tree, err := parseHash(at.Tree)
		if err != nil {
			return nil, err
		}
		files := newTreeReader(newForest(r.objects), tree)
		m.addRules = func(p place) (ignoreRules, error) { return r.withStoredRules(p, files) }
	}
	ignored := make([]bool, len(paths))
	for i, name := range paths {
		name, isFolder := strings.CutSuffix(name, "/")
		if err := errors.Join(ctx.Err(), checkInside(name)); err != nil {
			return nil, err
		}
		in, err := m.folder(path.Dir(name))
		if err != nil {
			return nil, err
		}
		ignored[i] = in.ignored || in.rules.ignores(in.path, path.Base(name), isFolder)
	}
	return ignored, nil
}

// ignoreMatcher reads the rules of each folder once.
type ignoreMatcher struct {
	layout
	top      place
	folders  map[string]place
	addRules func(place) (ignoreRules, error)
}

func (m ignoreMatcher) folder(dir string) (place, error) {
	if known, ok := m.folders[dir]; ok {
		return known, nil
	}
	at := m.top
	if dir != "." {
		parent, err := m.folder(path.Dir(dir))
		if err != nil {
			return place{}, err
		}
		at = parent.enter(path.Base(dir))
		if inner, isRepository, _ := repositoryAt(m.onDisk(at.path)); isRepository && !at.ignored {
			settings, _ := inner.readConfig() // as in a scan
			at.rules, _ = inner.repositoryIgnores(settings, at.path)
		}
	}
	if !at.ignored {
		var err error
		if at.rules, err = m.addRules(at); err != nil {
			return place{}, err
		}
	}
	m.folders[dir] = at
	return at, nil
}

func (r *Repo) withStoredRules(at place, files treeReader) (ignoreRules, error) {
	found, err := files.find(at.path[len(r.prefix):] + ignoreFile)
	if err != nil || !(fileStat{mode: found.Mode}).isFile() {
		return at.rules, err
	}
	text, err := r.objects.readContent(found.Hash)
	return at.rules.withText(asText(text), at.path), err
}
