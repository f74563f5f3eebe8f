package repo

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// listing is the names in a folder, sorted, each ended by a byte that no name
// can hold. One string takes a third of the memory of a slice of them.
type listing string

const (
	endOfFile   = "\x00"
	endOfFolder = "/\x00"
)

func (l listing) all(yield func(name string, isFolder bool) bool) {
	for rest := string(l); rest != ""; {
		end := strings.IndexByte(rest, 0)
		if !yield(strings.CutSuffix(rest[:end], "/")) {
			return
		}
		rest = rest[end+1:]
	}
}

// list reads a folder's names only if its stat has changed.
func (s *scanner) list(dir openedFolder, previous, into *folder) error {
	into.settled = into.stat.settledBy(s.started)
	if previous != nil && previous.settled && previous.stat == into.stat {
		into.listing = previous.listing
		return nil
	}
	found, err := os.ReadDir(dir.path)
	nameOf := os.DirEntry.Name
	if s.precompose {
		nameOf = func(f os.DirEntry) string { return norm.NFC.String(f.Name()) }
		slices.SortFunc(found, func(a, b os.DirEntry) int { return strings.Compare(nameOf(a), nameOf(b)) })
	}
	var parts []string
	for _, f := range found {
		switch {
		case f.Name() == ".git":
		case f.IsDir():
			parts = append(parts, nameOf(f), endOfFolder)
		default:
			parts = append(parts, nameOf(f), endOfFile)
		}
	}
	into.listing = listing(strings.Join(parts, ""))
	return err
}

// candidates gives, sorted, the names that are tracked and those on disk that
// are not ignored. It adds the folder's .gitignore to the rules.
func (s *scanner) candidates(dir openedFolder, at *place, into *folder) ([]trackedName, error) {
	if at.ignored {
		return at.tracked.names(), nil
	}
	err := s.list(dir, at.previous, into)
	if err != nil {
		return nil, err
	}
	for name := range into.listing.all {
		if len(name) == len(ignoreFile) && strings.EqualFold(name, ignoreFile) {
			if at.rules, err = at.rules.withFolder(dir.path, at.path); err != nil {
				return nil, err
			}
			break
		}
	}
	names := at.untracked(into.listing)
	if len(names) == 0 {
		return at.tracked.names(), nil
	}
	names = append(names, at.tracked.names()...)
	slices.SortFunc(names, byName)
	return names, nil
}

// untracked picks the names that are neither in the index nor ignored.
func (p place) untracked(onDisk listing) []trackedName {
	var names []trackedName
	tracked := p.tracked.names()
	for name, isFolder := range onDisk.all {
		for len(tracked) > 0 && tracked[0].name < name {
			tracked = tracked[1:]
		}
		if len(tracked) > 0 && tracked[0].name == name {
			tracked = tracked[1:]
		} else if !p.rules.ignores(p.path, name, isFolder) {
			names = append(names, trackedName{name: name})
		}
	}
	if !p.rules.foldCase || len(names) == 0 {
		return names
	}
	folded := map[string]bool{}
	for _, t := range p.tracked.names() {
		folded[lowerASCII(t.name)] = true
	}
	return slices.DeleteFunc(names, func(t trackedName) bool { return folded[lowerASCII(t.name)] })
}
