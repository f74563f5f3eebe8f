//go:build unix

package workspace

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestTheDigestOfAFIFOIsThatOfNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	absent := digest(path)
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := digest(path); got != absent {
		t.Errorf("got %s, want %s", got, absent)
	}
}
