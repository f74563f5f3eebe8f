package restore

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
)

type kind string

const (
	absent  kind = ""
	file    kind = "file"
	symlink kind = "symlink"
	folder  kind = "folder"
	// special is a pipe, socket or device, which cannot be saved.
	special kind = "special"
)

const (
	permissions = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky
	executable  = 0o100
)

// state is what is at a path.
type state struct {
	Kind kind        `json:"kind,omitzero"`
	Hash string      `json:"hash,omitzero"`
	Perm fs.FileMode `json:"perm,omitzero"`
	// Masked means that the umask applies to Perm: a tree knows only the executable bit.
	Masked bool `json:"masked,omitzero"`
}

func newFolder() state { return state{Kind: folder, Perm: fs.ModePerm, Masked: true} }

// stateOf takes the hash of a file or a symlink, if that is known.
func stateOf(mode fs.FileMode, hash string) state {
	switch {
	case mode.IsRegular():
		return state{Kind: file, Hash: hash, Perm: mode & permissions}
	case mode&fs.ModeSymlink != 0:
		return state{Kind: symlink, Hash: hash}
	case mode.IsDir():
		return state{Kind: folder, Perm: mode & permissions}
	}
	return state{Kind: special}
}

// hasBytes is true of what git calls a blob.
func (s state) hasBytes() bool { return s.Kind == file || s.Kind == symlink }

// satisfies reports whether s, as found on disk, is what was wanted.
func (s state) satisfies(want state) bool {
	switch {
	case s.Kind != want.Kind || s.Hash != want.Hash:
		return false
	case s.Kind != file:
		return true
	case want.Masked:
		return s.Perm&executable == want.Perm&executable
	}
	return s.Perm == want.Perm
}

// step changes one path.
type step struct {
	Path   rawPath `json:"path"`
	Before state   `json:"before,omitzero"`
	After  state   `json:"after,omitzero"`
}

// clears reports whether the path must be emptied first: a rename replaces
// neither a folder nor, with a folder, a file.
func (s step) clears() bool {
	return s.Before.Kind != absent && (!s.Before.hasBytes() || !s.After.hasBytes())
}

// rawPath is stored in Go's quotes, as JSON would mangle a name that is not UTF-8.
type rawPath string

// MarshalText implements encoding.TextMarshaler.
func (p rawPath) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(p)), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *rawPath) UnmarshalText(text []byte) error {
	unquoted, err := strconv.Unquote(string(text))
	*p = rawPath(unquoted)
	return err
}

// byPath puts a folder before what it holds.
func byPath(a, b step) int { return strings.Compare(string(a.Path), string(b.Path)) }

func reversed(steps []step) []step {
	back := make([]step, len(steps))
	for i, s := range steps {
		back[i] = step{s.Path, s.After, s.Before}
	}
	return back
}

// joined makes one restore of a half-done one and the rest of it. Where the user
// changed a file in between, an undo brings back their version.
func joined(begun, rest []step) []step {
	all := map[rawPath]step{}
	for _, s := range begun {
		all[s.Path] = s
	}
	for _, s := range rest {
		if earlier, ok := all[s.Path]; ok && s.Before.Kind == absent {
			s.Before = earlier.Before
		}
		all[s.Path] = s
	}
	return slices.SortedFunc(maps.Values(all), byPath)
}

func digest(steps []step) string {
	sum := sha256.New()
	for _, s := range steps {
		fmt.Fprintf(sum, "%q %v %v\n", s.Path, s.Before, s.After)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// changes is the steps as a user sees them, which is with no folders but empty ones.
func changes(steps []step) []protocol.Change {
	list, filled := []protocol.Change{}, map[string]bool{}
	for _, s := range steps {
		filled[path.Dir(string(s.Path))] = true
	}
	for _, s := range steps {
		if name, was, is := string(s.Path), s.Before.hasBytes(), s.After.hasBytes(); was || is {
			list = append(list, gitcli.ChangeOf(name, was, is))
		} else if !filled[name] {
			list = append(list, gitcli.ChangeOf(name+"/", s.After.Kind != folder, s.After.Kind == folder))
		}
	}
	return list
}
