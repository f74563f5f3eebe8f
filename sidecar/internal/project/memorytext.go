package project

import (
	"crypto/rand"
	"regexp"
	"slices"
	"strings"

	"autodev/sidecar/internal/text"
)

// memory is the text of memory.md. Its entries are list items with an id:
//
//   - [m4k7q] Use pgx: lib/pq cannot cancel a query.
//     Further lines are indented.
//
// All else is the user's, and is never touched.
//
// The file ends in a comment with a stamp that every edit changes. An editor
// that saves an old copy brings an old stamp back with it, which tells entries
// that the user never saw from entries that they deleted.
type memory struct {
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
	stampLine = regexp.MustCompile(`(?m)^<!-- autodev (m[a-z2-7]+) -->[ \t]*(?:\r?\n)?`)
	// An item runs on through indented lines, and blank lines between them.
	entryItem = regexp.MustCompile(`(?m)^[-*+] +\[((?i:m[a-z2-7]{4}))\] ?(.*(?:\n(?:[ \t\r]*\n)*(?:  |\t)[ \t]*[^ \t\r\n].*)*)\n?`)
	indent    = regexp.MustCompile(`\n(?:  |\t)`)
	lineBreak = regexp.MustCompile(`\r\n?`)
	lineEnd   = regexp.MustCompile(`(?m)[ \t]+$`)
)

func parseMemory(file string, edits []memoryEdit) memory {
	file = lineBreak.ReplaceAllStringFunc(file, func(end string) string {
		if end == "\r" {
			return "\n"
		}
		return end
	})
	m := memory{text: stampLine.ReplaceAllString(file, ""), edits: edits}
	if found := stampLine.FindStringSubmatch(file); found != nil {
		m.stamp = found[1]
	}
	if strings.TrimSpace(file) == "" {
		// Emptied on purpose: nothing that it had may come back.
		m.edits, m.editsChanged = edits[m.firstUnwritten():], m.firstUnwritten() > 0
	}
	for _, edit := range m.missedEdits() {
		m.apply(edit)
	}
	return m
}

// missedEdits returns the edits made since the copy that the file was saved from.
func (m *memory) missedEdits() []memoryEdit {
	if len(m.edits) == 0 || m.edits[len(m.edits)-1].Stamp == m.stamp {
		return nil
	}
	unwritten := m.firstUnwritten()
	for i, edit := range slices.Backward(m.edits[:unwritten]) {
		if edit.Base != m.stamp {
			continue
		}
		// With no stamp but with its entries, the file is not old: it lost the comment.
		if m.stamp == "" && slices.ContainsFunc(m.edits[i:], func(e memoryEdit) bool { return strings.Contains(m.text, "["+e.ID+"]") }) {
			break
		}
		return m.edits[i:]
	}
	return m.edits[unwritten:]
}

// firstUnwritten is the number of edits if memory.md has had them all.
func (m *memory) firstUnwritten() int {
	if i := slices.IndexFunc(m.edits, func(e memoryEdit) bool { return e.Unwritten }); i >= 0 {
		return i
	}
	return len(m.edits)
}

func (m *memory) markWritten() {
	for i := m.firstUnwritten(); i < len(m.edits); i++ {
		m.edits[i].Unwritten, m.editsChanged = false, true
	}
}

// whole is the text, after that of a file which git holds.
func (m *memory) whole() string {
	if strings.Contains(m.text, m.gitsText) {
		return m.text
	}
	return strings.TrimSuffix(m.gitsText, "\n") + "\n" + m.text
}

// withoutEntries is the user's own part of a text.
func withoutEntries(text string) string { return entryItem.ReplaceAllString(text, "") }

func (m *memory) edit(id, oldText, newText string) {
	edit := memoryEdit{Base: m.stamp, Stamp: m.newID(), ID: id, Old: oldText, New: newText, Unwritten: m.inGit}
	m.edits, m.editsChanged = append(m.edits, edit), true
	m.apply(edit)
}

// apply keeps both texts if the user changed the entry too.
func (m *memory) apply(edit memoryEdit) {
	m.stamp, m.textChanged = edit.Stamp, true
	switch entry, found := m.find(edit.ID); {
	case found && entry.text == edit.Old:
		m.text = m.text[:entry.start] + m.item(edit.ID, edit.New) + m.text[entry.end:]
	case edit.New == "" || found && entry.text == edit.New:
	case found:
		m.text = m.wholeLines() + m.item(edit.Stamp, edit.New)
	default:
		m.text = m.wholeLines() + m.item(edit.ID, edit.New)
	}
}

func (m *memory) find(id string) (memoryEntry, bool) {
	for _, at := range entryItem.FindAllStringSubmatchIndex(m.text, -1) {
		if strings.EqualFold(m.text[at[2]:at[3]], id) {
			return memoryEntry{at[0], at[1], tidyEntry(indent.ReplaceAllString(m.text[at[4]:at[5]], "\n"))}, true
		}
	}
	return memoryEntry{}, false
}

// item indents further lines, so that no text can pass for another entry or a stamp.
func (m *memory) item(id, text string) string {
	if text == "" {
		return ""
	}
	item := lineEnd.ReplaceAllString("- ["+id+"] "+strings.ReplaceAll(text, "\n", "\n  "), "")
	return strings.ReplaceAll(item+"\n", "\n", m.newline())
}

// tidyEntry drops the white space that editors drop, so that doing so is no change.
func tidyEntry(entry string) string {
	return strings.TrimSpace(lineEnd.ReplaceAllString(text.WithLF(entry), ""))
}

// newID is random, so that a forgotten entry's id does not come to mean another.
func (m *memory) newID() string {
	for {
		id := "m" + strings.ToLower(rand.Text()[:4])
		if !strings.Contains(m.text, id) && !slices.ContainsFunc(m.edits, func(e memoryEdit) bool { return e.ID == id || e.Base == id || e.Stamp == id }) {
			return id
		}
	}
}

func (m *memory) render() string {
	if m.stamp == "" {
		return m.text
	}
	return m.wholeLines() + "<!-- autodev " + m.stamp + " -->" + m.newline()
}

func (m *memory) wholeLines() string {
	if m.text == "" || strings.HasSuffix(m.text, "\n") {
		return m.text
	}
	return m.text + m.newline()
}

func (m *memory) newline() string {
	if strings.Contains(m.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
