// Package repotest builds repositories for tests and benchmarks: a small one of
// every kind, and a large one in which work is timed beside git's.
package repotest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"autodev/sidecar/internal/repo/disk"
)

const (
	ignoredFiles = 50_000
	editedFiles  = 10
	editedBytes  = 8 << 10
	// pause stands for the time that an agent takes between its edits and its post.
	pause = 100 * time.Millisecond

	ignoreRules = "node_modules/\n/dist/\n/build/\ncoverage/\n.cache/\n__pycache__/\n.DS_Store\n*.log\n*.tmp\n*.sw[op]\n*.pyc\n*.o\n"
)

// Sizes are the numbers of tracked files to measure at.
func Sizes() []int { return []int{10_000, 100_000} }

// Tree is a work tree, and the times taken in it.
type Tree struct {
	b      *testing.B
	dir    string
	env    []string
	files  int
	random *rand.Rand
	// Both in milliseconds, by what was timed.
	wall, cpu map[string][]float64
}

// Grow commits and packs that many files in the repository at dir, twenty to a
// folder. Of the ignored files, one in ten lies beside a tracked one.
func Grow(b *testing.B, dir string, env []string, files int) *Tree {
	return GrowPadded(b, dir, env, files, 0)
}

// GrowPadded is Grow with that many more bytes in each tracked file.
func GrowPadded(b *testing.B, dir string, env []string, files, padding int) *Tree {
	t := &Tree{
		b: b, dir: dir, env: env, files: files, random: rand.New(rand.NewPCG(1, 2)),
		wall: map[string][]float64{}, cpu: map[string][]float64{},
	}
	t.write(".gitignore", []byte(ignoreRules))
	for i := range files {
		t.write(source(i), append([]byte(source(i)), make([]byte, padding)...))
	}
	var first string // of its folder. The others are links to it, which are far quicker to make.
	for i := range ignoredFiles {
		switch path := "node_modules/" + source(i); {
		case i%10 == 0:
			t.write(source(i*(files/1000)/(ignoredFiles/1000))+".o", nil)
		case filepath.Dir(path) != filepath.Dir(first):
			first = path
			t.write(path, nil)
		default:
			if err := os.Link(filepath.Join(dir, first), filepath.Join(dir, path)); err != nil {
				b.Fatal(err)
			}
		}
	}
	time.Sleep(time.Second) // git distrusts files as new as its index
	t.Git("config", "gc.auto", "0")
	t.Git("-c", "core.bigFileThreshold=1", "add", "-A") // straight into a pack
	t.Git("commit", "-qm", "Grow")
	t.Git("gc", "-q")
	settleDisk()
	return t
}

func source(i int) string { return fmt.Sprintf("pkg%d/sub%d/file%d.txt", i/500, i/20, i) }

func (t *Tree) write(path string, content []byte) {
	path = filepath.Join(t.dir, path)
	err := os.WriteFile(path, content, 0o600)
	if disk.IsAbsent(err) {
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
	}
	if err != nil {
		t.b.Fatal(err)
	}
}

// Git runs git in the tree.
func (t *Tree) Git(args ...string) {
	git := exec.CommandContext(t.b.Context(), "git", args...)
	git.Dir, git.Env = t.dir, t.env
	if out, err := git.CombinedOutput(); err != nil {
		t.b.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

// Edit rewrites the same ten files, far apart, with new text. It returns their size.
func (t *Tree) Edit() (size int) {
	for i := range editedFiles {
		var text []byte
		for len(text) < editedBytes {
			text = fmt.Appendf(text, "\tvalue%d := compute(item%d, %d)\n", t.random.IntN(100), t.random.IntN(100), t.random.IntN(1000))
		}
		t.write(source(i*t.files/editedFiles), text)
		size += len(text)
	}
	time.Sleep(pause)
	return size
}

// Commit commits the edits.
func (t *Tree) Commit() {
	t.Git("commit", "-qam", "Edit")
	time.Sleep(pause)
}

// TimeGit edits the tree and times the baseline. Git works on a copy of the
// index, so that what is timed beside it finds the index as it was.
func (t *Tree) TimeGit() {
	t.Edit()
	index := filepath.Join(t.dir, ".git", "index")
	if _, err := os.Stat(index + ".copy"); err != nil {
		content, err := os.ReadFile(index)
		if err != nil {
			t.b.Fatal(err)
		}
		t.write(".git/index.copy", content)
	}
	onCopy := *t
	onCopy.env = append(slices.Clip(t.env), "GIT_INDEX_FILE="+index+".copy")
	defer t.Time("git")()
	onCopy.Git("add", "-A")
	onCopy.Git("write-tree")
}

// Time starts one sample of what is named.
func (t *Tree) Time(name string) (stop func()) {
	used, began := cpuTime(), time.Now()
	return func() {
		t.wall[name] = append(t.wall[name], time.Since(began).Seconds()*1000)
		t.cpu[name] = append(t.cpu[name], (cpuTime()-used).Seconds()*1000)
	}
}

// Report gives git's median time, and each other median as a share of git's.
func (t *Tree) Report() {
	t.b.ReportMetric(0, "ns/op")
	t.b.ReportMetric(Median(t.wall["git"]), "git-ms")
	for name := range t.wall {
		if name == "git" {
			continue
		}
		t.b.ReportMetric(Median(t.wall[name])/Median(t.wall["git"]), name+"-ratio")
		if gits := Median(t.cpu["git"]); gits > 0 {
			t.b.ReportMetric(Median(t.cpu[name])/gits, name+"-cpu-ratio")
		}
	}
}

// Median is the middle sample.
func Median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }
