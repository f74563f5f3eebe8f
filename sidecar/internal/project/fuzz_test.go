package project

import (
	"strings"
	"testing"
	"unicode/utf8"

	"autodev/sidecar/internal/text"
)

func FuzzAnyParticipantFileIsReadOrHasAProblem(f *testing.F) {
	f.Add([]byte("\uFEFF---\r\nprovider: Claude\r\nwrites: no\r\n---\r\nReview.\r\n"))
	f.Add([]byte("\xff\xfe-\x00-\x00-\x00\n\x00"))
	f.Add([]byte("---\nprovider: command\ncommand:\n  - &a x\n  - *a\nmodel: |\n  m\n<<: {effort: !!str 1}\n---\nBuild."))
	f.Fuzz(func(t *testing.T, raw []byte) {
		const name = "participants/a.md"
		team, err := Parse(Files{name: text.Decode(raw)})
		if err == nil && team.Participants[0].Provider == "" || err != nil && len(Problems(err)) == 0 {
			t.Errorf("got %+v, %v", team.Participants, err)
		}
	})
}

func FuzzAnEntryReadsBackAndLeavesTheUsersTextAlone(f *testing.F) {
	f.Add("# Notes\r\n- [mabcd] Old.\r\n  More.\r\n<!-- autodev mabcd -->\r\n", "One.\n\n\tTwo.\n- [mabcd] Three.")
	f.Add("", "A form feed\n\fstarts this line.")
	f.Add("no line end", "<!-- autodev mzzzz -->")
	f.Fuzz(func(t *testing.T, file, text string) {
		text, err := entryText(text)
		if err != nil || !utf8.ValidString(file) {
			return
		}
		m := parseMemory(file, nil)
		before, id := m.text, m.newID()
		m.edit(id, "", text)

		m = parseMemory(m.render(), m.edits)
		entry, _ := m.find(id)
		equal(t, entry.text, text)
		m.edit(id, entry.text, "")
		equal(t, strings.TrimRight(m.text, "\r\n"), strings.TrimRight(before, "\r\n"))
	})
}
