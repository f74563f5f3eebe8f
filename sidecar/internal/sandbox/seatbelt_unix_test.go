//go:build unix

package sandbox

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestSeatbeltGetsEveryPathAsAParameter(t *testing.T) {
	const worktree = `/Users/me/.autodev/shop/worktrees/a") (allow default`
	argv := seatbeltCommand(rules{
		{"/Users/me/.ssh", hidden}, {"/Users/me/.autodev", hidden}, {"/Users/me/shop/.git", writable}, {"/Users/me/.autodev/bin", readable},
		{"/Users/me/shop/.git/modules/lib/config", protected}, {worktree, writable}, {worktree + "/.git", protected},
	}, []string{"/private/tmp/autodev-1/tools"}, []int{5432}, "/private/var/folders/ab/cd/T")
	got := strings.Replace(strings.Join(argv, "\n"), seatbeltBase, "(seatbelt.sbpl)\n", 1) + "\n"
	const golden = "testdata/seatbelt.golden"
	if *update {
		_ = os.WriteFile(golden, []byte(got), 0o600)
	}
	want, _ := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Error(diff)
	}
	if profile := argv[2]; strings.Contains(profile, "/Users") || strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Error("the profile holds a path, or is not whole")
	}
}
