package restore

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// survey is the checkout as a plan saw it. It looks at each path once, and never
// through a symlink: whatever lies beyond one is absent.
type survey struct {
	cursor
	infos    map[string]fs.FileInfo
	listings map[string][]string
	// spellings holds those of folders.
	spellings map[string]string
	// err is the first failure to look. Until it is checked, such a path passes for absent.
	err error
}

// newSurvey returns what the caller must close.
func newSurvey(root *os.Root) *survey {
	return &survey{cursor: cursor{root: root}, infos: map[string]fs.FileInfo{}, listings: map[string][]string{}, spellings: map[string]string{}}
}

// info is nil for an absent path.
func (d *survey) info(name string) fs.FileInfo {
	info, seen := d.infos[name]
	if seen {
		return info
	}
	if parent := path.Dir(name); parent == "." || d.state(parent).Kind == folder {
		var err error
		if info, err = d.lstat(name); !errors.Is(err, fs.ErrNotExist) {
			d.err = cmp.Or(d.err, err)
		}
	}
	d.infos[name] = info
	return info
}

// state has no hash.
func (d *survey) state(name string) state {
	if info := d.info(name); info != nil {
		return stateOf(info.Mode(), "")
	}
	return state{}
}

// list returns the sorted paths in a folder.
func (d *survey) list(dir string) []string {
	paths, seen := d.listings[dir]
	if seen {
		return paths
	}
	opened, err := d.root.Open(dir)
	if err == nil {
		defer opened.Close()
		paths, err = opened.Readdirnames(-1)
	}
	d.err = cmp.Or(d.err, err)
	for i, name := range paths {
		paths[i] = path.Join(dir, name)
	}
	slices.Sort(paths)
	d.listings[dir] = paths
	return paths
}

// spelling is a path as the disk spells it. Where letter case does not count,
// deleting README and writing Readme are one file, and must be one step.
func (d *survey) spelling(name string) string {
	if name == "." {
		return name
	}
	dir, known := d.spellings[path.Dir(name)]
	if !known {
		dir = d.spelling(path.Dir(name))
		d.spellings[path.Dir(name)] = dir
	}
	name = path.Join(dir, path.Base(name))
	if d.info(name) == nil {
		return name
	}
	siblings := d.list(dir)
	if _, exact := slices.BinarySearch(siblings, name); !exact {
		if i := slices.IndexFunc(siblings, func(sibling string) bool { return strings.EqualFold(sibling, name) }); i >= 0 {
			return siblings[i]
		}
	}
	return name
}
