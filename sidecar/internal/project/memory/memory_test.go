package memory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
)

func remember(t *testing.T, mem Memory, text string) string {
	t.Helper()
	id, err := mem.Remember(text)
	must(t, err)
	return id
}

func recall(t *testing.T, mem Memory) string {
	t.Helper()
	text, err := mem.Read()
	must(t, err)
	return text
}

func TestEntriesKeepTheirIDsAndPlaces(t *testing.T) {
	mem := newProject(t, nil)
	must(t, mem.Ensure())
	equal(t, contents(t, mem.project.MemoryPath()), "")
	a, b := remember(t, mem, "one"), remember(t, mem, "two")
	must(t, mem.Revise(a, "first\n\n- ["+b+"] not an entry\n<!-- autodev maaaa -->"))
	equal(t, recall(t, mem), "- ["+a+"] first\n\n  - ["+b+"] not an entry\n  <!-- autodev maaaa -->\n- ["+b+"] two\n")
	must(t, mem.Forget(a))
	equal(t, recall(t, mem), "- ["+b+"] two\n")
	equal(t, errors.Is(mem.Revise(a, "again"), ErrNoEntry), true)
	failsWith(t, mem.Revise(b, " \n"), "needs some text")
}

func TestTheUsersTextIsKeptByteForByte(t *testing.T) {
	const before, after = "\uFEFF" + "# Notes  \r\n\r\n- [ ] caf\xe9\r\n", "\r\nMine.\nMixed endings\r\n"
	mem := newProject(t, map[string]string{".autodev/memory.md": before + "* [MABCD] old\r\n\r\n\tmore\r\n" + after})
	must(t, mem.Revise("mabcd", "new\nlines"))
	equal(t, stampLine().ReplaceAllString(contents(t, mem.project.MemoryPath()), ""), before+"- [mabcd] new\r\n  lines\r\n"+after)
	must(t, mem.Forget("mabcd"))
	equal(t, stampLine().ReplaceAllString(contents(t, mem.project.MemoryPath()), ""), before+after)
}

func TestSavingAStaleCopyLosesNeitherSidesText(t *testing.T) {
	mem := newProject(t, nil)
	a, b, c := remember(t, mem, "a"), remember(t, mem, "b"), remember(t, mem, "c")
	buffer := contents(t, mem.project.MemoryPath())
	must(t, errors.Join(mem.Revise(a, "a2"), mem.Revise(b, "b by agent"), mem.Forget(c)))
	d := remember(t, mem, "d")

	save(t, mem.project.MemoryPath(), strings.Replace(buffer, "] b\n", "] b by user\n", 1)+"My note")
	must(t, mem.Ensure())
	file := contents(t, mem.project.MemoryPath())
	for _, want := range []string{a + "] a2\n", b + "] b by user\nMy note\n", "] b by agent\n", d + "] d\n"} {
		equal(t, strings.Count(file, want), 1)
	}
	equal(t, strings.Contains(file, c), false)
	must(t, mem.Ensure())
	equal(t, contents(t, mem.project.MemoryPath()), file)
}

func TestSavingOverTheFirstEntryLosesNothing(t *testing.T) {
	mem := newProject(t, nil)
	id := remember(t, mem, "first")
	save(t, mem.project.MemoryPath(), "Typed in the empty file.\n")
	equal(t, recall(t, mem), "Typed in the empty file.\n- ["+id+"] first\n")
}

func TestWhatTheUserDeletesStaysDeleted(t *testing.T) {
	mem := newProject(t, nil)
	kept := "- [" + remember(t, mem, "a") + "] a\n"
	gone := "- [" + remember(t, mem, "b") + "] b\n"
	save(t, mem.project.MemoryPath(), strings.Replace(contents(t, mem.project.MemoryPath()), gone, "", 1))
	equal(t, recall(t, mem), kept)
	save(t, mem.project.MemoryPath(), kept)
	equal(t, recall(t, mem), kept)
	save(t, mem.project.MemoryPath(), "")
	must(t, mem.Ensure())
	save(t, mem.project.MemoryPath(), "Afresh.\n")
	equal(t, recall(t, mem), "Afresh.\n")
}

func TestASaveDuringAChangeIsKept(t *testing.T) {
	mem := newProject(t, nil)
	var once sync.Once
	must(t, mem.change(func(doc *document) error {
		once.Do(func() { save(t, mem.project.MemoryPath(), "Mine.\n") })
		doc.edit("maaaa", "", "theirs")
		return nil
	}))
	equal(t, recall(t, mem), "Mine.\n- [maaaa] theirs\n")
}

func TestEntriesMadeAtOnceAreAllKept(t *testing.T) {
	mem := newProject(t, nil)
	errs := make([]error, 12)
	var writers sync.WaitGroup
	for i := range errs {
		writers.Go(func() { _, errs[i] = mem.Remember(fmt.Sprint("entry ", i)) })
	}
	writers.Wait()
	must(t, errors.Join(errs...))
	equal(t, strings.Count(recall(t, mem), "] entry "), len(errs))
}

func TestAFullMemoryCanOnlyShrink(t *testing.T) {
	mem := newProject(t, map[string]string{".autodev/memory.md": "- [maaaa] a\n" + strings.Repeat("x", maxMemoryBytes+1)})
	_, err := mem.Remember("more")
	failsWith(t, err, "over the limit of 1 MB")
	_, err = mem.Remember(strings.Repeat("x", protocol.MaxPostBytes+1))
	failsWith(t, err, "262145 bytes")
	must(t, mem.Forget("maaaa"))
}

func TestALoneCarriageReturnEndsALineOfMemory(t *testing.T) {
	mem := newProject(t, map[string]string{".autodev/memory.md": "- [maaaa] one\r- [mbbbb] two\rMine.\r<!-- autodev mcccc -->\r"})
	must(t, mem.Forget("maaaa"))
	must(t, mem.Revise("mbbbb", "second"))
	equal(t, recall(t, mem), "- [mbbbb] second\nMine.\n")
}

func TestLinksLeadNoReadOrWriteOutOfTheProject(t *testing.T) {
	for link, target := range map[string]string{"": "", project.MemoryFile: project.MemoryFile, project.GoalFile: project.GoalFile, "participants": ""} {
		mem, outside := newProject(t, nil), t.TempDir()
		save(t, filepath.Join(outside, project.MemoryFile), "secret")
		save(t, filepath.Join(outside, project.GoalFile), "secret")
		must(t, os.MkdirAll(filepath.Dir(mem.project.UserPath(link)), 0o755))
		must(t, os.Symlink(filepath.Join(outside, target), mem.project.UserPath(link)))

		files, filesErr := mem.project.Files()
		memory, memoryErr := mem.Read()
		_, initErr := mem.project.Init([]protocol.Provider{protocol.Claude})
		_, rememberErr := mem.Remember("x")
		failsWith(t, errors.Join(filesErr, memoryErr, initErr, rememberErr, mem.project.WriteGoal("x"), mem.Archive(t.TempDir())), "is a link")

		equal(t, files[project.GoalFile]+memory, "")
		entries, err := os.ReadDir(outside)
		must(t, err)
		equal(t, len(entries), 2)
		equal(t, contents(t, filepath.Join(outside, project.MemoryFile))+contents(t, filepath.Join(outside, project.GoalFile)), "secretsecret")
	}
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
		doc := parse(file, nil)
		before, id := doc.text, doc.newID()
		doc.edit(id, "", text)

		doc = parse(doc.render(), doc.edits)
		entry, _ := doc.find(id)
		equal(t, entry.text, text)
		doc.edit(id, entry.text, "")
		equal(t, strings.TrimRight(doc.text, "\r\n"), strings.TrimRight(before, "\r\n"))
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func failsWith(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error: %v\nwant one with: %s", err, want)
	}
}

func save(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// newProject makes a repository that holds files, by their paths from its root.
func newProject(t *testing.T, files map[string]string) Memory {
	t.Helper()
	root := t.TempDir()
	save(t, filepath.Join(root, ".git", "HEAD"), "")
	for name, text := range files {
		save(t, filepath.Join(root, name), text)
	}
	p, err := project.Find(root, t.TempDir())
	must(t, err)
	return Of(p)
}
