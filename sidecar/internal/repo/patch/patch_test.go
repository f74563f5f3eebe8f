package patch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/repotest"
)

func TestMain(m *testing.M) { repotest.Main(m) }

func TestGitAppliesEachPatch(t *testing.T) {
	const plain, program, link = "100644", "100755", "120000"
	for _, test := range []struct{ path, wasMode, was, isMode, is string }{
		{"edited", plain, "1\n2\n3\n4\n5\n6\n7\n8\n9\n", plain, "0\n1\n2\n3\n4\n5\n6\n7\n8\n"},
		{"added", "", "", plain, "new\n"},
		{"added empty", "", "", plain, ""},
		{"deleted", plain, "old\n", "", ""},
		{"no end of line", plain, "a\nb", plain, "a\nc"},
		{"crlf", plain, "a\r\nb\r\n", plain, "a\r\nc\r\n"},
		{"mode", plain, "same\n", program, "same\n"},
		{"now a link", plain, "file\n", link, "target"},
		{"naïve", plain, "@@\n", plain, "--- a\n"},
		{"new\nline \"é\" \\ ", plain, "a\n", plain, "b\n"},
	} {
		t.Run(test.path, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, test.path)
			if test.wasMode != "" {
				if err := os.WriteFile(path, []byte(test.was), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			file := protocol.FileDiff{Change: protocol.Change{Path: test.path}, Before: version(test.wasMode, test.was), After: version(test.isMode, test.is)}
			patch := Format(file, []byte(test.was), []byte(test.is))
			git := exec.CommandContext(t.Context(), "git", "apply")
			git.Dir, git.Stdin = dir, strings.NewReader(patch)
			if out, err := git.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s\n%s", err, out, patch)
			}
			if mode, content := onDisk(path); mode != test.isMode || content != test.is {
				t.Errorf("got %s %q, want %s %q, from\n%s", mode, content, test.isMode, test.is, patch)
			}
		})
	}
}

func version(mode, content string) protocol.FileVersion {
	if mode == "" {
		return protocol.FileVersion{}
	}
	return protocol.FileVersion{Mode: mode, Hash: plumbing.ComputeHash(plumbing.BlobObject, []byte(content)).String()}
}

func onDisk(path string) (mode, content string) {
	if target, err := os.Readlink(path); err == nil {
		return "120000", target
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", ""
	}
	data, _ := os.ReadFile(path)
	if info.Mode()&0o100 != 0 {
		return "100755", string(data)
	}
	return "100644", string(data)
}
