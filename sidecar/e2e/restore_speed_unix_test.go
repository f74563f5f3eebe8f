//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"autodev/sidecar/internal/repo/repotest"
)

var restoreIn = flag.String("restore-in", "/tmp", "where BenchmarkRestore works, since the other tests' files are kept in memory")

// rewriter is scripted. Its one turn changes every file.
const rewriter = `
[ "$AUTODEV_ROLE" = audit ] && exec "$AUTODEV_BIN" tool verdict '{"accept": true, "text": "The scripted audit accepts."}'
git cherry-pick new
"$AUTODEV_BIN" tool post '{"kind": "done", "text": "Done."}'
`

// BenchmarkRestore times the whole of `autodev restore`, back over a turn that changed
// every file and forward again, beside `git checkout` of the same two changes in a clone.
func BenchmarkRestore(b *testing.B) {
	for _, files := range []int{2_000, 20_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			b.Setenv("TMPDIR", *restoreIn)
			n := newNight(b, "{}")
			n.write("agent.sh", rewriter)
			tree := repotest.Rewritten(b, n.dir, n.box.Env, files)
			clone := filepath.Join(b.TempDir(), "clone")
			tree.Git("clone", "-q", "--no-hardlinks", "--branch", "new", ".", clone)
			n.autodev(0, "run", "--yes", "Rewrite the files")
			n.awaitNoProcess()
			rewritten := strings.TrimSpace(n.sh("git for-each-ref --format='%(refname:lstrip=3)' refs/autodev | sort -n | tail -1"))
			back, forward := tree, tree.Beside()
			for b.Loop() {
				for _, way := range []struct {
					*repotest.Tree
					name, tag, checkpoint string
				}{{back, "back", "old", "0"}, {forward, "forward", "new", rewritten}} {
					stop := way.TimeSettled("git")
					way.Git("-C", clone, "checkout", "-q", way.tag)
					stop()
					stop = way.TimeSettled(way.name)
					n.autodev(0, "restore", way.checkpoint, "--yes")
					stop()
					way.Git("diff", "--quiet", way.tag, "--", "pkg*")
				}
			}
			forward.Report()
			back.Report()
		})
	}
}
