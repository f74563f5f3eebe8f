package memory

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMemoryApartBeginsWithTheUsersTextAndLeavesTheirFile(t *testing.T) {
	const theirs = "Mine.\n- [mabcd] Another run's.\n"
	current := newProject(t, map[string]string{".autodev/memory.md": theirs})
	mem := Apart(current.project, filepath.Join(t.TempDir(), "memory"))
	equal(t, recall(t, mem), "Mine.\n")
	must(t, errors.Join(mem.Ignore(), mem.Ensure()))
	stale := contents(t, mem.Path())
	id := remember(t, mem, "Its own.")
	save(t, mem.Path(), stale+"Typed.\n")
	equal(t, recall(t, mem), "Mine.\nTyped.\n- ["+id+"] Its own.\n")
	equal(t, errors.Is(mem.Forget("mabcd"), ErrNoEntry), true)
	equal(t, contents(t, current.Path()), theirs)
	written, _ := filepath.Glob(current.project.UserPath(".git*"))
	equal(t, len(written), 0)
}

func TestLastingEntriesOutliveTheirRunAndAnyRunCanMendThem(t *testing.T) {
	current := newProject(t, nil)
	other := Apart(current.project, filepath.Join(t.TempDir(), "memory"))
	lasting := func() string {
		entries, _, err := other.Lasting()
		must(t, err)
		return entries
	}
	a, err := current.RememberLasting("a")
	b := remember(t, current, "b")
	must(t, errors.Join(err, current.ReviseLasting(b, "b2")))
	equal(t, recall(t, current), "")
	must(t, current.Archive(t.TempDir()))
	equal(t, lasting(), "- ["+a+"] a\n- ["+b+"] b2")
	must(t, errors.Join(other.Revise(a, "a2"), other.Forget(b)))
	equal(t, lasting(), "- ["+a+"] a2")

	c := remember(t, other, "c")
	failsWith(t, other.ReviseLasting(c, strings.Repeat("x", maxLastingBytes)), "over the limit")
	equal(t, recall(t, other), "- ["+c+"] c\n")
	equal(t, errors.Is(other.ForgetLasting(c), ErrNoEntry), true)
}
