package crash

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo/repotest"
)

var turns = flag.Int64("turns", 10_000, "the length of BenchmarkMemory's run")

// newGuardedWorld has the sandbox and a proof on, and agents that make one move for ever.
func newGuardedWorld(b *testing.B, config string, move protocol.Kind) *world {
	b.Setenv("TMPDIR", "/var/tmp") // The sandbox has a /dev of its own.
	w := newWorld(b, strings.Replace(config, "{", `{"examiner": "reviewer", `, 1), string(move))
	w.box.Confine()
	return w
}

// BenchmarkWaiting counts how often the kernel runs any thread of a waiting
// run, and for how long, beside `sleep`.
func BenchmarkWaiting(b *testing.B) {
	const settling, window = 5 * time.Second, 30 * time.Second
	w := newGuardedWorld(b, `{"waitBaseSec": 3600, "waitMaxSec": 3600, "maxWaitMin": 600}`, protocol.Wait)
	w.run(binary, "start", "--yes")
	w.await(func() bool { return w.state().Status == protocol.Waiting })
	baseline := w.command("sleep", "3600")
	w.must(baseline.Start())
	go func() { _ = baseline.Wait() }() // the world ends it
	time.Sleep(settling)

	pids := map[string]int{"daemon": w.state().Daemon.PID, "supervisor": ledger.ReadSupervisor(w.Run).PID, "sleep": baseline.Process.Pid}
	before := map[string]schedule{}
	for name, pid := range pids {
		before[name] = w.scheduleOf(pid)
	}
	for b.Loop() {
		time.Sleep(window)
	}
	for name, pid := range pids {
		after := w.scheduleOf(pid)
		b.ReportMetric((after.wakes-before[name].wakes)/b.Elapsed().Minutes(), name+"-wakes/min")
		b.ReportMetric((after.nanoseconds-before[name].nanoseconds)/1e6/b.Elapsed().Minutes(), name+"-cpu-ms/min")
	}
}

type schedule struct{ nanoseconds, wakes float64 }

func (w *world) scheduleOf(pid int) (total schedule) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var ran, queued, wakes float64
		_, err := fmt.Sscan(read(thread), &ran, &queued, &wakes)
		w.must(err)
		total = schedule{total.nanoseconds + ran, total.wakes + wakes}
	}
	if total.wakes == 0 {
		w.Fatalf("the kernel has no counts for process %d", pid)
	}
	return total
}

// BenchmarkMemory compares one daemon in the last tenth of a long run with
// itself in the second tenth. Every turn changes a file and is checkpointed.
func BenchmarkMemory(b *testing.B) {
	for b.Loop() {
		w := newGuardedWorld(b, scriptConfig, protocol.WorkDone)
		w.run(binary, "start", "--yes")
		pid := w.state().Daemon.PID
		var resident, open [11][]float64
		for seq := int64(0); seq < *turns; {
			last := seq
			w.await(func() bool {
				seq, _ = journal.LastSeq(w.ThreadPath())
				return seq > last
			})
			tenth := min(seq*10 / *turns, 10)
			files, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
			w.must(err)
			resident[tenth], open[tenth] = append(resident[tenth], w.megabytes(pid, "VmRSS")), append(open[tenth], float64(len(files)))
		}
		b.ReportMetric(repotest.Median(resident[1]), "early-MB")
		b.ReportMetric(repotest.Median(resident[9])/repotest.Median(resident[1]), "late/early-MB")
		b.ReportMetric(repotest.Median(open[9])/repotest.Median(open[1]), "late/early-files")
		b.ReportMetric(w.megabytes(pid, "VmHWM"), "peak-MB")
		b.ReportMetric(w.megabytes(pid, "RssAnon"), "unshared-MB")
		b.ReportMetric(w.megabytes(ledger.ReadSupervisor(w.Run).PID, "VmHWM"), "supervisor-MB")
		w.killAll()
	}
}

func (w *world) megabytes(pid int, field string) (kilobytes float64) {
	_, rest, _ := strings.Cut(read(fmt.Sprintf("/proc/%d/status", pid)), field+":")
	_, err := fmt.Sscan(rest, &kilobytes)
	w.must(err)
	return kilobytes / 1024
}

// BenchmarkStatus times `autodev status` at 100,000 posts, beside the same at
// 100 and `autodev --version`. The fastest sample is the one that load has not touched.
func BenchmarkStatus(b *testing.B) {
	short, long := newLongWorld(b, 100), newLongWorld(b, 100_000)
	fastest := map[string]float64{}
	sample := func(unit string, w *world, argument string) {
		began := time.Now()
		w.run(binary, argument)
		if took := time.Since(began).Seconds() * 1000; fastest[unit] == 0 || took < fastest[unit] {
			fastest[unit] = took
		}
	}
	for b.Loop() {
		sample("version-ms", short, "--version")
		sample("ms@100", short, "status")
		sample("ms@100000", long, "status")
	}
	for unit, took := range fastest {
		b.ReportMetric(took, unit)
	}
	b.ReportMetric(fastest["ms@100000"]/fastest["ms@100"], "ratio")
}

// newLongWorld has a live, waiting run with this many posts, all but the last of them credited work.
func newLongWorld(b *testing.B, posts int64) *world {
	w := newGuardedWorld(b, `{"maxTurns": 1000000, "waitBaseSec": 3600, "waitMaxSec": 3600, "maxWaitMin": 600}`, protocol.Wait)
	file, err := os.Create(w.ThreadPath())
	w.must(err)
	defer file.Close()
	thread := bufio.NewWriter(file)
	for seq := int64(1); seq < posts; seq++ {
		w.must(json.NewEncoder(thread).Encode(protocol.Post{
			Seq: seq, TS: protocol.At(time.Now()), From: "builder", Kind: protocol.WorkDone, Text: strings.Repeat("Some words. ", 30),
			Seen: seq - 1, Credit: protocol.CreditFiles, Snapshot: protocol.Snapshot{Tree: fmt.Sprintf("%012x%028x", seq, 0)},
		}))
	}
	w.must(thread.Flush())
	l, err := ledger.Open(w.Run) // which leaves state.json, as the run would have
	w.must(err)
	w.must(l.Close())
	w.run(binary, "start", "--yes")
	w.await(func() bool { return w.state().Status == protocol.Waiting })
	return w
}

// await polls, so as to add no watcher to what is measured.
func (w *world) await(reached func() bool) {
	w.Helper()
	for deadline := time.Now().Add(patience); !reached(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("the run is stuck as %s: %s", w.state().Status, w.state().Reason)
		}
	}
}
