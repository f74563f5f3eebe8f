//go:build unix

package scan

import (
	"path/filepath"
	"testing"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/repotest"
)

func TestAFirstScanOpensNothingUnseenInAFolderThatHoldsAFIFO(t *testing.T) {
	p := repotest.New(t, "sha1", "rm src/a.txt; mkfifo src/a.txt")
	r, _ := open(p, "")
	s := &walker{Scanner: r, request: request{previous: &result{}}}
	for name, want := range map[string]bool{".": true, "src": false} {
		var at folderState
		p.OK(s.list(disk.Folder{Path: filepath.Join(p.Dir, name)}, &at, &folder{}))
		p.Equal("all in "+name+" is opened at once", at.allToRead, want)
	}
}

func TestAListingThatFailedIsNotKept(t *testing.T) {
	failed := &folder{}
	err := (&walker{started: 1 << 62}).list(disk.Folder{Path: filepath.Join(t.TempDir(), "gone")}, &folderState{}, failed)
	if err == nil || failed.settled {
		t.Errorf("the listing gave %v, and settled is %t", err, failed.settled)
	}
}
