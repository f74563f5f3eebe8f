package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// access is what a rule allows. Of two rules for one path, the greater counts.
type access int

const (
	hidden access = iota
	// private is a folder that holds other files than it does outside.
	private
	readable
	writable
	protected
)

// rule gives access to a path and all below it.
type rule struct {
	path   string
	access access
}

// rules is ordered so that each comes after those for the folders that hold it.
type rules []rule

// at is the access to a path. Where no rule says otherwise, it can be read.
func (rs rules) at(path string) access {
	path = filepath.Clean(path)
	for _, r := range slices.Backward(rs) {
		if strings.HasPrefix(path, r.path) && Holds(r.path, path) {
			return r.access
		}
	}
	return readable
}

// Holds reports whether path is dir or lies in it. It follows no link.
func Holds(dir, path string) bool {
	inside, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(inside)
}

// rules resolves the policy, and more, into the rules that change anything, for the paths that exist.
func (p Policy) rules(more ...rule) (kept rules) {
	all := rules(more)
	for access, paths := range map[access][]string{
		hidden: p.Hide, readable: slices.Concat(p.Read, p.Sockets), writable: p.Write, protected: p.Protect,
	} {
		for _, path := range paths {
			all = append(all, rule{filepath.Clean(path), access})
		}
	}
	all.sort()
	var resolved rules
	for i, r := range all {
		// The process could have made such a path a link, to be given whatever that leads to.
		if (r.access == readable || r.access == writable) && all[:i].at(r.path) == writable {
			continue
		}
		if path, err := followLinks(r.path); err == nil && filepath.IsAbs(path) {
			resolved = append(resolved, rule{path, r.access})
		}
	}
	resolved.sort()
	for _, r := range resolved {
		if r.changes(kept.at(r.path)) {
			kept = append(slices.DeleteFunc(kept, func(earlier rule) bool { return earlier.path == r.path }), r)
		}
	}
	return kept
}

func (r rule) changes(around access) bool {
	switch r.access {
	case hidden:
		return around > private
	case readable:
		return around <= private
	case protected:
		return around == writable
	}
	return r.access != around
}

func (rs rules) sort() {
	slices.SortFunc(rs, func(a, b rule) int {
		return cmp.Or(cmp.Compare(len(a.path), len(b.path)), cmp.Compare(a.path, b.path), cmp.Compare(a.access, b.access))
	})
}

// missing lists the protected paths that do not exist, but that the process could make.
func (p Policy) missing() (paths []string) {
	all := p.rules()
	for _, path := range p.Protect {
		if _, err := os.Lstat(path); err == nil {
			continue
		}
		if path = Resolve(path); all.at(path) == writable {
			paths = append(paths, path)
		}
	}
	return paths
}

// Resolve follows the links in as much of a path as exists.
func Resolve(path string) string {
	if target, err := followLinks(path); err == nil || filepath.Dir(path) == path {
		return cmp.Or(target, path)
	}
	return filepath.Join(Resolve(filepath.Dir(path)), filepath.Base(path))
}

// OnlyReads reports whether the process can read a path, and the policy is all that keeps it from writing there.
func (p Policy) OnlyReads(path string) bool {
	path = Resolve(path)
	for at := path; at != filepath.Dir(at); at = filepath.Dir(at) {
		if info, err := os.Stat(at); err == nil {
			return (info.IsDir() || info.Mode().IsRegular()) && userCanWrite(at) && p.rules().at(path) == readable
		}
	}
	return false
}
