package memory

import (
	"crypto/rand"
	"slices"
	"strings"

	"autodev/sidecar/internal/text"
)

// document is the text of memory.md. Its entries are list items with an id:
//
//   - [m4k7q] Use pgx: lib/pq cannot cancel a query.
//     Further lines are indented.
//
// All else is the user's, and is never touched.
//
// The file ends in a comment with a stamp that every edit changes. An editor
// that saves an old copy brings an old stamp back with it, which tells entries
// that the user never saw from entries that they deleted.
type document struct {
	// text is without the stamp's line.
	text  string
	stamp string
	// edits are the latest, oldest first.
	edits []memoryEdit

	// inGit means that git holds memory.md, so text is from the copy, and gitsText from the file.
	inGit    bool
	gitsText string

	textChanged, editsChanged bool
}

// memoryEdit took the file from the stamp Base to Stamp, and the entry from Old
// to New. An empty Old adds the entry, and an empty New removes it.
type memoryEdit struct {
	Base  string `json:"base"`
	Stamp string `json:"stamp"`
	ID    string `json:"id"`
	Old   string `json:"old,omitzero"`
	New   string `json:"new,omitzero"`
	// Unwritten means that only the copy has it, as git held memory.md.
	Unwritten bool `json:"unwritten,omitzero"`
}

type memoryEntry struct {
	start, end int
	text       string
}

var (
	stampLine = text.Pattern(`(?m)^<!-- autodev (m[a-z2-7]+) -->[ \t]*(?:\r?\n)?`)
	// An item runs on through indented lines, and blank lines between them.
	entryItem = text.Pattern(`(?m)^[-*+] +\[((?i:m[a-z2-7]{4}))\] ?(.*(?:\n(?:[ \t\r]*\n)*(?:  |\t)[ \t]*[^ \t\r\n].*)*)\n?`)
	indent    = text.Pattern(`\n(?:  |\t)`)
	lineEnd   = text.Pattern(`(?m)[ \t]+$`)
)

func parse(file string, edits []memoryEdit) document {
	file = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(file) // CRLF stays, as the user's editor wants it.
	doc := document{text: stampLine().ReplaceAllString(file, ""), edits: edits}
	if found := stampLine().FindStringSubmatch(file); found != nil {
		doc.stamp = found[1]
	}
	if strings.TrimSpace(file) == "" {
		// Emptied on purpose: nothing that it had may come back.
		doc.edits, doc.editsChanged = edits[doc.firstUnwritten():], doc.firstUnwritten() > 0
	}
	for _, edit := range doc.missedEdits() {
		doc.apply(edit)
	}
	return doc
}

// missedEdits returns the edits made since the copy that the file was saved from.
func (doc *document) missedEdits() []memoryEdit {
	if len(doc.edits) == 0 || doc.edits[len(doc.edits)-1].Stamp == doc.stamp {
		return nil
	}
	unwritten := doc.firstUnwritten()
	for i, edit := range slices.Backward(doc.edits[:unwritten]) {
		if edit.Base != doc.stamp {
			continue
		}
		// With no stamp but with its entries, the file is not old: it lost the comment.
		if doc.stamp == "" && slices.ContainsFunc(doc.edits[i:], func(e memoryEdit) bool { return strings.Contains(doc.text, "["+e.ID+"]") }) {
			break
		}
		return doc.edits[i:]
	}
	return doc.edits[unwritten:]
}

// firstUnwritten is the number of edits if memory.md has had them all.
func (doc *document) firstUnwritten() int {
	if i := slices.IndexFunc(doc.edits, func(e memoryEdit) bool { return e.Unwritten }); i >= 0 {
		return i
	}
	return len(doc.edits)
}

func (doc *document) markWritten() {
	for i := doc.firstUnwritten(); i < len(doc.edits); i++ {
		doc.edits[i].Unwritten, doc.editsChanged = false, true
	}
}

// whole is the text, after that of a file which git holds.
func (doc *document) whole() string {
	if strings.Contains(doc.text, doc.gitsText) {
		return doc.text
	}
	return strings.TrimSuffix(doc.gitsText, "\n") + "\n" + doc.text
}

// withoutEntries is the user's own part of a text.
func withoutEntries(text string) string { return entryItem().ReplaceAllString(text, "") }

func (doc *document) edit(id, oldText, newText string) {
	edit := memoryEdit{Base: doc.stamp, Stamp: doc.newID(), ID: id, Old: oldText, New: newText, Unwritten: doc.inGit}
	doc.edits, doc.editsChanged = append(doc.edits, edit), true
	doc.apply(edit)
}

// apply keeps both texts if the user changed the entry too.
func (doc *document) apply(edit memoryEdit) {
	doc.stamp, doc.textChanged = edit.Stamp, true
	switch entry, found := doc.find(edit.ID); {
	case found && entry.text == edit.Old:
		doc.text = doc.text[:entry.start] + doc.item(edit.ID, edit.New) + doc.text[entry.end:]
	case edit.New == "" || found && entry.text == edit.New:
	case found:
		doc.text = doc.wholeLines() + doc.item(edit.Stamp, edit.New)
	default:
		doc.text = doc.wholeLines() + doc.item(edit.ID, edit.New)
	}
}

func (doc *document) find(id string) (memoryEntry, bool) {
	for _, at := range entryItem().FindAllStringSubmatchIndex(doc.text, -1) {
		if strings.EqualFold(doc.text[at[2]:at[3]], id) {
			return memoryEntry{at[0], at[1], tidyEntry(indent().ReplaceAllString(doc.text[at[4]:at[5]], "\n"))}, true
		}
	}
	return memoryEntry{}, false
}

// item indents further lines, so that no text can pass for another entry or a stamp.
func (doc *document) item(id, text string) string {
	if text == "" {
		return ""
	}
	item := lineEnd().ReplaceAllString("- ["+id+"] "+strings.ReplaceAll(text, "\n", "\n  "), "")
	return strings.ReplaceAll(item+"\n", "\n", doc.newline())
}

// tidyEntry drops the white space that editors drop, so that doing so is no change.
func tidyEntry(entry string) string {
	return strings.TrimSpace(lineEnd().ReplaceAllString(text.WithLF(entry), ""))
}

// newID is random, so that a forgotten entry's id does not come to mean another.
func (doc *document) newID() string {
	for {
		id := "m" + strings.ToLower(rand.Text()[:4])
		if !strings.Contains(doc.text, id) && !slices.ContainsFunc(doc.edits, func(e memoryEdit) bool { return e.ID == id || e.Base == id || e.Stamp == id }) {
			return id
		}
	}
}

func (doc *document) render() string {
	if doc.stamp == "" {
		return doc.text
	}
	return doc.wholeLines() + "<!-- autodev " + doc.stamp + " -->" + doc.newline()
}

func (doc *document) wholeLines() string {
	if doc.text == "" || strings.HasSuffix(doc.text, "\n") {
		return doc.text
	}
	return doc.text + doc.newline()
}

func (doc *document) newline() string {
	if strings.Contains(doc.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
