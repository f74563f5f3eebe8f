// Package patch writes one file's change as `git diff` does, so that `git apply`
// and diff viewers read it. It touches no disk.
package patch

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"autodev/shared/protocol"
)

const (
	noFile = "/dev/null"
	// typeDigits is how much of a mode tells a file from a symlink or a nested repository.
	typeDigits = 3
)

// Format is the patch of a file whose content went from before to after.
func Format(file protocol.FileDiff, before, after []byte) string {
	was, is := file.Before, file.After
	if was.Mode != "" && is.Mode != "" && was.Mode[:typeDigits] != is.Mode[:typeDigits] {
		deleted, added := file, file
		deleted.After, added.Before = protocol.FileVersion{}, protocol.FileVersion{}
		return Format(deleted, before, nil) + Format(added, nil, after)
	}
	var out strings.Builder
	from, to := quote("a/"+file.Path), quote("b/"+file.Path)
	fmt.Fprintf(&out, "diff --git %s %s\n", from, to)
	sameMode := ""
	switch {
	case was.Mode == "":
		fmt.Fprintf(&out, "new file mode %s\n", is.Mode)
		from = noFile
	case is.Mode == "":
		fmt.Fprintf(&out, "deleted file mode %s\n", was.Mode)
		to = noFile
	case was.Mode != is.Mode:
		fmt.Fprintf(&out, "old mode %s\nnew mode %s\n", was.Mode, is.Mode)
	default:
		sameMode = " " + is.Mode
	}
	if was.Hash == is.Hash {
		return out.String()
	}
	noHash := strings.Repeat("0", max(len(was.Hash), len(is.Hash)))
	fmt.Fprintf(&out, "index %s..%s%s\n", cmp.Or(was.Hash, noHash), cmp.Or(is.Hash, noHash), sameMode)
	if file.Omitted != "" {
		fmt.Fprintf(&out, "Binary files %s and %s differ\n", from, to)
	} else if _, hunks, differ := strings.Cut(string(diff.Diff("", before, "", after)), "\n@@"); differ {
		fmt.Fprintf(&out, "--- %s\n+++ %s\n@@%s", from, to, hunks)
	}
	return out.String()
}

// Count is how many lines a patch adds and deletes.
func Count(patch string) (added, deleted int) {
	inHunks := false
	for line := range strings.Lines(patch) {
		switch {
		case line[0] == '@' || line[0] == 'd': // a hunk begins, or another "diff --git"
			inHunks = line[0] == '@'
		case inHunks && line[0] == '+':
			added++
		case inHunks && line[0] == '-':
			deleted++
		}
	}
	return added, deleted
}

// quote escapes a name that could be misread, byte by byte as git does.
func quote(name string) string {
	unsafe := func(r rune) bool { return r == '"' || r == '\\' || r == utf8.RuneError || !unicode.IsPrint(r) }
	if !strings.ContainsFunc(name, unsafe) && !strings.HasSuffix(name, " ") {
		return name
	}
	var out strings.Builder
	for _, b := range []byte(name) {
		if b >= utf8.RuneSelf || unsafe(rune(b)) {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return `"` + out.String() + `"`
}
