package scan

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/objects"
	"autodev/sidecar/internal/repo/repotest"
)

func TestMain(m *testing.M) { repotest.Main(m) }

// open gives a scanner with no memory, like a new process's, and the repository's objects.
func open(p repotest.Folder, cacheDir string) (*Scanner, *objects.Store) {
	dir, err := gitdir.Discover(p.Dir)
	p.OK(err)
	gits := filepath.Join(dir.CommonDir, "objects")
	store, err := objects.Open(gits, "", gits, dir.Sharing)
	p.OK(err)
	return &Scanner{Dir: dir, CacheDir: cacheDir}, store
}

func snapshot(p repotest.Folder, r *Scanner, store *objects.Store) string {
	view, err := r.View()
	p.OK(err)
	tree, err := r.Snapshot(p.Context(), view, store, true)
	p.OK(err)
	return tree.String()
}

func TestUnchangedFilesAreNotReadAgain(t *testing.T) {
	p := repotest.New(t, "sha1", "")
	r, store := open(p, "")
	p.Settle()
	snapshot(p, r, store)
	// A wrong hash in the cache can only come back if the file is not read.
	r.last.top.find("src").folder.items[0].hash = r.last.top.find("README.md").hash
	p.Write("src/b.txt", "new\n")
	after := snapshot(p, r, store)
	p.Equal("cached", p.Sh("git show "+after+":src/a.txt"), "readme")
	p.Equal("new", p.Sh("git show "+after+":src/b.txt"), "new")
}

func TestANewProcessReadsOnlyWhatChangedAndTrustsNoHashThatItCannotBack(t *testing.T) {
	t.Parallel()
	p := repotest.New(t, "sha1", fmt.Sprintf("head -c %d /dev/zero >large; echo one >small; echo only here >untracked; mkdir new; echo deep >new/file", worthCaching))
	cacheDir := t.TempDir()
	// afresh compares a new process's snapshot with git's, and reports whether it read the large file.
	afresh := func() (readAll bool) {
		t.Helper()
		r, store := open(p, cacheDir)
		defer r.Forget()
		tree := snapshot(p, r, store)
		p.Equal("stored", p.Sh("git show "+tree+":untracked"), "only here")
		p.Sh("git ls-tree -r " + tree)
		p.Equal("tree", tree, p.Sh("export GIT_INDEX_FILE=.git/judge; rm -f $GIT_INDEX_FILE; git add -A; git write-tree"))
		return r.last.read >= worthCaching
	}
	p.Settle()
	p.Equal("the first reads all", afresh(), true)
	p.Equal("the second reads all", afresh(), false)

	p.Sh("touch -r small .git/then; echo two >small; touch -r .git/then small")
	p.Equal("after an edit that keeps size and time, it reads all", afresh(), false)

	p.Sh("touch -r src .git/then; echo new >src/new; rm src/a.txt; touch -r .git/then src")
	p.Equal("after changes to a folder that keep its time, it reads all", afresh(), false)

	p.Sh("rm -f .git/objects/$(git hash-object untracked | sed 's,..,&/,')")
	p.Equal("with one object gone from a tree that is there, it reads all", afresh(), false)

	p.Sh("git prune --expire=now")
	p.Equal("after its objects were pruned, it reads all", afresh(), true)

	file := filepath.Join(cacheDir, "known-hashes")
	known, err := os.ReadFile(file)
	p.OK(err)
	// The hash of another stored file would pass every check but the checksum.
	other, untracked := plumbing.NewHash(p.Sh("git hash-object README.md")), plumbing.NewHash(p.Sh("git hash-object untracked"))
	for _, damaged := range [][]byte{bytes.Replace(known, untracked[:], other[:], 1), known[:len(known)/2], make([]byte, len(known)), nil} {
		p.OK(os.WriteFile(file, damaged, 0o600))
		p.Equal("with a damaged file, it reads all", afresh(), true)
	}
}
