package scan

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/ignore"
	"autodev/sidecar/internal/repo/index"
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
func (s *walker) list(dir disk.Folder, at *folderState, into *folder) error {
	into.settled = into.stat.SettledBy(s.started)
	if previous := at.previous; previous != nil && previous.settled && previous.stat == into.stat {
		into.listing = previous.listing
		return nil
	}
	found, err := os.ReadDir(dir.Path)
	if err != nil {
		into.settled = false // so that the next scan meets the error too
		return err
	}
	// Merely to open a FIFO or a device can disturb whoever uses it.
	isSpecial := func(f os.DirEntry) bool { return f.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 }
	at.allToRead = s.previous != nil && at.previous == nil && !slices.ContainsFunc(found, isSpecial)
	nameOf := os.DirEntry.Name
	if s.precompose {
		nameOf = func(f os.DirEntry) string { return norm.NFC.String(f.Name()) }
		slices.SortFunc(found, func(a, b os.DirEntry) int { return strings.Compare(nameOf(a), nameOf(b)) })
	}
	parts := make([]string, 0, 2*len(found))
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
	return nil
}

// candidates gives, sorted, the names that are tracked and those on disk that
// are not ignored. It adds the folder's .gitignore to the rules.
func (s *walker) candidates(dir disk.Folder, at *folderState, into *folder) ([]index.Child, error) {
	if into.ignored = at.ignored; at.ignored {
		return at.tracked.Children(), nil
	}
	err := s.list(dir, at, into)
	if err != nil {
		return nil, err
	}
	for name := range into.listing.all {
		if name[0] > ignore.FileName[0] {
			break
		}
		if len(name) == len(ignore.FileName) && strings.EqualFold(name, ignore.FileName) {
			if at.rules, err = at.rules.WithFolder(dir.Path, at.path); err != nil {
				return nil, err
			}
			break
		}
	}
	names := at.untracked(into)
	if len(names) == 0 {
		return at.tracked.Children(), nil
	}
	names = append(names, at.tracked.Children()...)
	slices.SortFunc(names, index.ByName)
	return names, nil
}

// untracked picks the names that are neither in the index nor ignored, and notes the ignored ones.
func (p folderState) untracked(in *folder) []index.Child {
	var names []index.Child
	tracked := p.tracked.Children()
	for name, isFolder := range in.listing.all {
		for len(tracked) > 0 && tracked[0].Name < name {
			tracked = tracked[1:]
		}
		if len(tracked) > 0 && tracked[0].Name == name {
			tracked = tracked[1:]
		} else if p.rules.Ignores(p.path, name, isFolder) {
			in.ignoredNames = append(in.ignoredNames, name)
		} else {
			names = append(names, index.Child{Name: name})
		}
	}
	if !p.rules.FoldCase || len(names) == 0 {
		return names
	}
	folded := map[string]bool{}
	for _, t := range p.tracked.Children() {
		folded[ignore.LowerASCII(t.Name)] = true
	}
	return slices.DeleteFunc(names, func(t index.Child) bool { return folded[ignore.LowerASCII(t.Name)] })
}
