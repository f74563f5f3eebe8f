package workspace

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"path/filepath"

	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/secret"
)

// findLocal lists what the copy takes from the checkout's disk: what a lane would
// be given, and the files that a snapshot has no place for.
func (m *copying) findLocal(ctx context.Context, setup Setup) error {
	names, err := m.Repo.Unheld(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		m.unheld = append(m.unheld, m.prefix+name)
	}
	beside, err := m.besideProject(ctx)
	if err != nil {
		return err
	}
	// A lane has some already, and may have installed more on top. The user's checkout has no record.
	r, _ := readRecord(m.top)
	additions, err := setup.additionsAt(ctx, gitcli.Git{Dir: m.top}, m.Files.Head, r.Additions)
	if err != nil {
		return err
	}
	s := setup.finder(m.top)
	s.keepsLinks, s.isKnown, m.hasAdditions = setup.Confined, m.hadCurrent, len(additions) > 0
	m.local = s.withinLimits(m.unheld)
	if err := s.addNamed(m.local, m.prefix, setup.Copy); err != nil {
		return err
	}
	s.report(setup, m.local)
	s.withCaches, s.unlimited, s.keepsLinks = true, true, true
	if m.Files.Tree != "" {
		for _, name := range beside {
			maps.Copy(m.local, s.find(name))
		}
	}
	if !m.Since.IsZero() {
		maps.DeleteFunc(m.local, m.isLater)
	}
	if m.Files.Tree != "" {
		maps.Copy(m.local, s.find(m.prefix+project.Folder))
	}
	for _, a := range additions {
		a.applyTo(m.local)
	}
	return nil
}

// hadCurrent reports whether the last use got a file, or all of a folder, as the checkout has it now.
func (m *copying) hadCurrent(name string, info fs.FileInfo) bool {
	had := m.had.Top.at(name)
	if m.hasAdditions || !had.isCopyOf(statOf(info)) {
		return false
	} else if !info.IsDir() {
		return true
	}
	m.unchanged[name] = had.hasCurrent(filepath.Join(m.top, name))
	return m.unchanged[name]
}

// outsideProject is a pathspec for the rest of the repository.
func (m *copying) outsideProject() string { return ":(exclude,literal)" + m.prefix }

// besideProject lists the files that git sees in the rest of the repository. It adds the ignored ones to unheld.
func (m *copying) besideProject(ctx context.Context) ([]string, error) {
	if m.prefix == "" {
		return nil, nil
	}
	checkout := gitcli.Git{Dir: m.top}
	ignored, err := checkout.List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", ".", m.outsideProject())
	if err != nil {
		return nil, err
	}
	for _, name := range ignored {
		// Git may name a folder above the project, if that has nothing else of its own.
		if !filepath.IsLocal(relativeTo(name, m.prefix)) {
			m.unheld = append(m.unheld, path.Clean(name))
		}
	}
	names, err := checkout.List(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ".", m.outsideProject())
	for i := range names {
		names[i] = path.Clean(names[i])
	}
	return names, err
}

func relativeTo(dir, name string) string {
	inside, _ := filepath.Rel(dir, name) // both start at one top
	return inside
}

// isLater reports whether a file was written after Since, and so may hold what later sources were built into.
// Dependencies and credentials are the same for every copy, so that only the work tells two apart.
func (m *copying) isLater(name string, f file) bool {
	if f.within != "" || secret.Named(path.Base(name)) {
		return false
	}
	return f.info.ModTime().After(m.Since) || f.output && disk.ChangeTime(f.info) > m.Since.UnixNano()
}

// isRealFolder reports whether name is a folder that is reached from top through no link.
func isRealFolder(top, name string) bool { return (&finder{top: top}).isRealFolder(name) }
