package repo

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"autodev/sidecar/internal/repo/repotest"
)

// BenchmarkSnapshot times a warm snapshot beside `git add -A && git write-tree`.
func BenchmarkSnapshot(b *testing.B) {
	for _, files := range repotest.Sizes() {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			p := newProject(b, "")
			tree := repotest.Grow(b, p.Dir, os.Environ(), files)
			empty := liveHeap()
			r := p.open()
			p.snapshot(r)
			heap := liveHeap() - empty
			for b.Loop() {
				tree.TimeGit()
				tree.Edit()
				stop := tree.Time("snapshot")
				p.snapshot(r)
				stop()
			}
			tree.Report()
			b.ReportMetric(heap/1e6, "heap-MB")
		})
	}
}

// BenchmarkFirstSnapshot times a process's first snapshot beside the same: in a
// project that AutoDev has never read, and then after a restart.
func BenchmarkFirstSnapshot(b *testing.B) {
	for _, size := range []struct{ files, bytes int }{{10_000, 0}, {10_000, 8 << 10}, {100_000, 0}} {
		b.Run(fmt.Sprintf("%dx%d", size.files, size.bytes), func(b *testing.B) {
			p := newProject(b, "")
			tree := repotest.GrowPadded(b, p.Dir, os.Environ(), size.files, size.bytes)
			for b.Loop() {
				tree.TimeGit()
				options := Options{Checkpoints: true, Store: b.TempDir()}
				for _, name := range []string{"first", "restart"} {
					tree.Edit()
					stop := tree.Time(name)
					r, err := Open(b.Context(), p.Dir, options)
					p.OK(err)
					p.snapshot(r)
					stop()
					p.OK(r.Close())
				}
			}
			tree.Report()
		})
	}
}

func liveHeap() float64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc)
}

// BenchmarkFiftyCheckpoints compares the growth of .git with the size of the files that changed.
func BenchmarkFiftyCheckpoints(b *testing.B) {
	p := newProject(b, "")
	tree := repotest.Grow(b, p.Dir, os.Environ(), 10_000)
	r := p.open()
	before, changed := p.gitSize(), 0
	for b.Loop() {
		run := fmt.Sprint(time.Now().UnixNano())
		for seq := range int64(50) {
			changed += tree.Edit()
			p.OK(r.Keep(b.Context(), run, seq, p.snapshot(r)))
		}
	}
	b.ReportMetric(float64(changed)/float64(b.N)/1e6, "changed-MB")
	b.ReportMetric((p.gitSize()-before)/float64(changed), "growth-ratio")
	p.Sh("git gc -q")
	b.ReportMetric((p.gitSize()-before)/float64(changed), "growth-ratio-after-gc")
}

func (p project) gitSize() (size float64) {
	p.OK(filepath.Walk(filepath.Join(p.Dir, ".git"), func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += float64(info.Size())
		}
		return err
	}))
	return size
}
