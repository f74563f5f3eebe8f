package workspace_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestResetLeavesNothingOfTheLastMergeOrItsChecks(t *testing.T) {
	l := newLead(t)
	scratch, err := l.target.Scratch(t.Context(), filepath.Join(l.dir, "nested.log"), "main")
	l.must(err)
	used := checkout{t, scratch.Dir}
	used.commit("merged", "two\n")
	used.write("a", "edited", "new", "made", "cache.log", "ignored")
	used.git("init", "-q", "inner")
	tip := l.commit("b", "two\n")

	l.must(scratch.Reset(t.Context(), tip))
	l.equal(used.git("status", "--porcelain", "--ignored")+used.git("rev-parse", "HEAD"), tip)
	l.equal(used.read("merged")+used.read("b"), "absenttwo\n")

	// It never reaches for the checkout around it.
	l.write("a", "the user's edit")
	l.must(os.Remove(filepath.Join(scratch.Dir, ".git")))
	l.equal(scratch.Reset(t.Context(), tip) != nil, true)
	l.equal(l.read("a"), "the user's edit")
}

func TestAFolderThatACheckLeftReadOnlyGoesWithTheWorktree(t *testing.T) {
	l := newLead(t)
	scratch, err := l.target.Scratch(t.Context(), filepath.Join(t.TempDir(), "merge"), "main")
	l.must(err)
	used := checkout{t, scratch.Dir}
	used.write("modules/x", "made")
	l.must(os.Chmod(filepath.Join(scratch.Dir, "modules"), 0o500))
	l.must(scratch.Discard(t.Context()))
	l.equal(used.read("modules/x"), "absent")
}
