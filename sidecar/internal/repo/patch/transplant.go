package patch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// edit puts text in the place of the bytes from start up to end, which are whole lines.
type edit struct {
	start, end int
	text       string
	// moved marks an edit of the change that is being transplanted.
	moved bool
}

// Transplant makes the change from before to after in onto, another version of before.
// Unlike in git's merge, lines that are merely next to each other do not conflict.
// Where both have changed the same lines, after's are taken, and clean is false.
func Transplant(before, after, onto string) (result string, clean bool) {
	edits := slices.Concat(editsOf(before, onto, false), editsOf(before, after, true))
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var kept []edit
	clean = true
	for len(edits) > 0 {
		count, end := 1, edits[0].end
		for ; count < len(edits) && (edits[count].start < end || edits[count].isSame(edits[0])); count++ {
			end = max(end, edits[count].end)
		}
		overlapping := edits[:count]
		if edits = edits[count:]; count > 1 {
			clean = clean && count == 2 && overlapping[0].isSame(overlapping[1])
			overlapping = slices.DeleteFunc(overlapping, func(e edit) bool { return !e.moved })
		}
		kept = append(kept, overlapping...)
	}
	return apply(before, kept), clean
}

func (e edit) isSame(other edit) bool {
	return e.start == other.start && e.end == other.end && e.text == other.text
}

func editsOf(from, to string, moved bool) (edits []edit) {
	at := 0
	for _, part := range diff.Do(from, to) {
		if part.Type == diffmatchpatch.DiffEqual {
			at += len(part.Text)
			continue
		}
		if len(edits) == 0 || edits[len(edits)-1].end < at {
			edits = append(edits, edit{start: at, end: at, moved: moved})
		}
		if last := &edits[len(edits)-1]; part.Type == diffmatchpatch.DiffInsert {
			last.text += part.Text
		} else {
			at += len(part.Text)
			last.end = at
		}
	}
	return edits
}

func apply(text string, edits []edit) string {
	var out strings.Builder
	add := func(lines string) {
		if lines != "" && out.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
			out.WriteByte('\n') // what was a file's last line no longer is
		}
		out.WriteString(lines)
	}
	at := 0
	for _, e := range edits {
		add(text[at:e.start])
		add(e.text)
		at = e.end
	}
	add(text[at:])
	return out.String()
}
