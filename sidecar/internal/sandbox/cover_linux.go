package sandbox

import (
	"path/filepath"
	"slices"

	"autodev/sidecar/internal/proc"
)

// mount is bubblewrap's arguments for one. The last is where it goes.
type mount []string

// covers reports whether the policy's Cover can be applied: the folder must hold nothing that only the original has.
func (l *launch) covers() bool {
	needed := slices.Concat(l.Sockets, l.Write, []string{l.self, l.temp, proc.Home(l.spec.Env)})
	return l.Cover.Folder != "" && !slices.ContainsFunc(needed, func(path string) bool { return Holds(l.Cover.Folder, Resolve(path)) })
}

// covering gives the mounts that apply the Cover after the others. Whatever
// is hidden or protected in either folder is so at both of its paths.
func (l *launch) covering(others []mount) (more []mount) {
	c := l.Cover
	again := func(from, to string) (moved []mount) {
		for _, m := range others {
			if at := m[len(m)-1]; at != from && Holds(from, at) {
				moved = append(moved, append(slices.Clone(m[:len(m)-1]), filepath.Join(to, at[len(from):])))
			}
		}
		return moved
	}
	if c.Folder != "" {
		more = append([]mount{{"--ro-bind", c.Folder, c.Alias}}, again(c.Folder, c.Alias)...)
	}
	if l.covers() {
		more = append(append(more, mount{"--bind", c.With, c.Folder}), again(c.With, c.Folder)...)
	}
	return more
}

// startDir is where the process begins.
func (l *launch) startDir() string {
	dir := Resolve(l.spec.Dir)
	if c := l.Cover; c.Enter && l.covers() && Holds(c.With, dir) {
		return filepath.Join(c.Folder, dir[len(c.With):])
	}
	return dir
}
