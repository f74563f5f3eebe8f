package project

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"autodev/shared/protocol"
)

func remember(t *testing.T, p Project, text string) string {
	t.Helper()
	id, err := p.Remember(text)
	must(t, err)
	return id
}

func recall(t *testing.T, p Project) string {
	t.Helper()
	text, err := p.ReadMemory()
	must(t, err)
	return text
}

func TestEntriesKeepTheirIDsAndPlaces(t *testing.T) {
	p := newProject(t, nil)
	must(t, p.EnsureMemory())
	equal(t, contents(t, p.MemoryPath()), "")
	a, b := remember(t, p, "one"), remember(t, p, "two")
	must(t, p.Revise(a, "first\n\n- ["+b+"] not an entry\n<!-- autodev maaaa -->"))
	equal(t, recall(t, p), "- ["+a+"] first\n\n  - ["+b+"] not an entry\n  <!-- autodev maaaa -->\n- ["+b+"] two\n")
	must(t, p.Forget(a))
	equal(t, recall(t, p), "- ["+b+"] two\n")
	equal(t, errors.Is(p.Revise(a, "again"), ErrNoEntry), true)
	failsWith(t, p.Revise(b, " \n"), "needs some text")
}

func TestTheUsersTextIsKeptByteForByte(t *testing.T) {
	const before, after = "\uFEFF" + "# Notes  \r\n\r\n- [ ] caf\xe9\r\n", "\r\nMine.\nMixed endings\r\n"
	p := newProject(t, map[string]string{".autodev/memory.md": before + "* [MABCD] old\r\n\r\n\tmore\r\n" + after})
	must(t, p.Revise("mabcd", "new\nlines"))
	equal(t, stampLine.ReplaceAllString(contents(t, p.MemoryPath()), ""), before+"- [mabcd] new\r\n  lines\r\n"+after)
	must(t, p.Forget("mabcd"))
	equal(t, stampLine.ReplaceAllString(contents(t, p.MemoryPath()), ""), before+after)
}

func TestSavingAStaleCopyLosesNeitherSidesText(t *testing.T) {
	p := newProject(t, nil)
	a, b, c := remember(t, p, "a"), remember(t, p, "b"), remember(t, p, "c")
	buffer := contents(t, p.MemoryPath())
	must(t, errors.Join(p.Revise(a, "a2"), p.Revise(b, "b by agent"), p.Forget(c)))
	d := remember(t, p, "d")

	save(t, p.MemoryPath(), strings.Replace(buffer, "] b\n", "] b by user\n", 1)+"My note")
	must(t, p.EnsureMemory())
	file := contents(t, p.MemoryPath())
	for _, want := range []string{a + "] a2\n", b + "] b by user\nMy note\n", "] b by agent\n", d + "] d\n"} {
		equal(t, strings.Count(file, want), 1)
	}
	equal(t, strings.Contains(file, c), false)
	must(t, p.EnsureMemory())
	equal(t, contents(t, p.MemoryPath()), file)
}

func TestSavingOverTheFirstEntryLosesNothing(t *testing.T) {
	p := newProject(t, nil)
	id := remember(t, p, "first")
	save(t, p.MemoryPath(), "Typed in the empty file.\n")
	equal(t, recall(t, p), "Typed in the empty file.\n- ["+id+"] first\n")
}

func TestWhatTheUserDeletesStaysDeleted(t *testing.T) {
	p := newProject(t, nil)
	kept := "- [" + remember(t, p, "a") + "] a\n"
	gone := "- [" + remember(t, p, "b") + "] b\n"
	save(t, p.MemoryPath(), strings.Replace(contents(t, p.MemoryPath()), gone, "", 1))
	equal(t, recall(t, p), kept)
	save(t, p.MemoryPath(), kept)
	equal(t, recall(t, p), kept)
	save(t, p.MemoryPath(), "")
	must(t, p.EnsureMemory())
	save(t, p.MemoryPath(), "Afresh.\n")
	equal(t, recall(t, p), "Afresh.\n")
}

func TestASaveDuringAChangeIsKept(t *testing.T) {
	p := newProject(t, nil)
	var once sync.Once
	must(t, p.changeMemory(func(m *memory) error {
		once.Do(func() { save(t, p.MemoryPath(), "Mine.\n") })
		m.edit("maaaa", "", "theirs")
		return nil
	}))
	equal(t, recall(t, p), "Mine.\n- [maaaa] theirs\n")
}

func TestEntriesMadeAtOnceAreAllKept(t *testing.T) {
	p := newProject(t, nil)
	errs := make([]error, 12)
	var writers sync.WaitGroup
	for i := range errs {
		writers.Go(func() { _, errs[i] = p.Remember(fmt.Sprint("entry ", i)) })
	}
	writers.Wait()
	must(t, errors.Join(errs...))
	equal(t, strings.Count(recall(t, p), "] entry "), len(errs))
}

func TestAFullMemoryCanOnlyShrink(t *testing.T) {
	p := newProject(t, map[string]string{".autodev/memory.md": "- [maaaa] a\n" + strings.Repeat("x", maxMemoryBytes+1)})
	_, err := p.Remember("more")
	failsWith(t, err, "over the limit of 1 MB")
	_, err = p.Remember(strings.Repeat("x", protocol.MaxPostBytes+1))
	failsWith(t, err, "262145 bytes")
	must(t, p.Forget("maaaa"))
}

func TestALoneCarriageReturnEndsALineOfMemory(t *testing.T) {
	p := newProject(t, map[string]string{".autodev/memory.md": "- [maaaa] one\r- [mbbbb] two\rMine.\r<!-- autodev mcccc -->\r"})
	must(t, p.Forget("maaaa"))
	must(t, p.Revise("mbbbb", "second"))
	equal(t, recall(t, p), "- [mbbbb] second\nMine.\n")
}
