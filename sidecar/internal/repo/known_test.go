package repo

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestANewProcessReadsOnlyWhatChangedAndTrustsNoHashThatItCannotBack(t *testing.T) {
	t.Parallel()
	p := newProject(t, fmt.Sprintf("head -c %d /dev/zero >large; echo one >small; echo only here >untracked", worthKnowing))
	options := Options{Checkpoints: true, Store: filepath.Join(t.TempDir(), "objects")}
	// afresh compares a new process's snapshot with git's, and reports whether it read the large file.
	afresh := func() (readAll bool) {
		t.Helper()
		r, err := Open(t.Context(), p.dir, options)
		p.ok(err)
		tree := p.snapshot(r).Tree
		p.equal("stored", p.sh("git show "+tree+":untracked"), "only here")
		p.equal("tree", tree, p.sh("export GIT_INDEX_FILE=.git/judge; rm -f $GIT_INDEX_FILE; git add -A; git write-tree"))
		return r.last.read >= worthKnowing
	}
	newest, err := statPath(filepath.Join(p.dir, "untracked"))
	p.ok(err)
	for deadline := time.Now().Add(time.Minute); !newest.settledBy(time.Now().UnixNano()); time.Sleep(fineTick) {
		if time.Now().After(deadline) {
			t.Fatalf("the newest file never settled: %+v", newest)
		}
	}
	p.equal("the first reads all", afresh(), true)
	p.equal("the second reads all", afresh(), false)

	p.sh("touch -r small .git/then; echo two >small; touch -r .git/then small")
	p.equal("after an edit that keeps size and time, it reads all", afresh(), false)

	p.sh("git prune --expire=now")
	p.equal("after its objects were pruned, it reads all", afresh(), true)

	file := filepath.Join(options.Store, "known-hashes")
	known, err := os.ReadFile(file)
	p.ok(err)
	for record := range len(known) / knownSize {
		known[record*knownSize+fingerprintSize]++
	}
	for _, damaged := range [][]byte{known, bytes.Repeat([]byte{0}, knownSize+1)} {
		p.ok(os.WriteFile(file, damaged, 0o600))
		p.equal("with a damaged file, it reads all", afresh(), true)
	}
}
