package repotest

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

const rewrittenBytes = 2 << 10

// Rewritten commits that many files twice, with different text, and leaves the first checked out.
// The tag "old" is packed, and "new" is in loose objects, as an agent's work is.
func Rewritten(b *testing.B, dir string, env []string, files int) *Tree {
	t := (&Tree{b: b, dir: dir, env: env}).Beside()
	random := rand.New(rand.NewPCG(1, 2))
	t.Git("config", "gc.auto", "0")
	for _, tag := range []string{"old", "new"} {
		for i := range files {
			var text []byte
			for len(text) < rewrittenBytes {
				text = fmt.Appendf(text, "\tvalue%d := compute(item%d, %d)\n", random.IntN(100), random.IntN(100), random.IntN(1000))
			}
			t.write(source(i), text)
		}
		t.Git("add", "-A")
		t.Git("commit", "-qm", "Rewrite")
		t.Git("tag", tag)
		if tag == "old" {
			t.Git("gc", "-q")
		}
	}
	t.Git("reset", "-q", "--hard", "old")
	return t
}

// Beside is the same work tree, for samples that have a baseline of their own.
func (t *Tree) Beside() *Tree {
	other := *t
	other.wall, other.cpu = map[string][]float64{}, map[string][]float64{}
	return &other
}

// TimeSettled is Time, once all that was written before is on the disk.
func (t *Tree) TimeSettled(name string) (stop func()) {
	settleDisk()
	return t.Time(name)
}
