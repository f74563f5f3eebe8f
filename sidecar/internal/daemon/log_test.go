package daemon

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLogStaysBoundedAndKeepsItsEnd(t *testing.T) {
	path := filepath.Join(t.TempDir(), "daemon.log")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for _, line := range []string{strings.Repeat("x", maxLogBytes), "older\n", "newest\n"} {
		if _, err := (boundedLog{path: path, out: file}).Write([]byte(line)); err != nil {
			t.Fatal(err)
		}
	}
	if kept, _ := os.ReadFile(path); len(kept) > maxLogBytes || !strings.HasSuffix(string(kept), "xolder\nnewest\n") {
		t.Errorf("the log has %d bytes, or has lost its end", len(kept))
	}
}
