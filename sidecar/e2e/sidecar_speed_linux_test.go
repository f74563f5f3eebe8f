package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rpc/rpctest"
	"autodev/sidecar/internal/runs"
)

// BenchmarkSidecar times a post from the start of its write to the client, on a
// thread of 1,000, beside the time that asking for the status takes. Then it weighs the sidecar, and leaves it idle.
func BenchmarkSidecar(b *testing.B) {
	const backlog, idle = 1000, 3 * time.Second
	w := newWorkspace(b, "true")
	p, err := project.Find(w.root, filepath.Join(w.box.Home, ".autodev"))
	w.must(errors.Join(err, p.MakeDir()))
	post := protocol.Post{From: protocol.System, Kind: protocol.Say, Text: strings.Repeat("word ", 40)}
	var lines bytes.Buffer
	for post.Seq = 1; post.Seq <= backlog; post.Seq++ {
		w.must(json.NewEncoder(&lines).Encode(post))
	}
	w.must(os.WriteFile(runs.Current(p).ThreadPath(), lines.Bytes(), 0o600))
	l, err := ledger.Open(runs.Current(p))
	w.must(err)
	w.must(l.Close()) // which caches the fold, as any run has done
	l, err = ledger.Open(runs.Current(p))
	w.must(err)
	defer l.Close()

	editor, sidecar := w.openEditor()
	rpctest.Call(editor, protocol.MethodSetGoal, protocol.GoalParams{Text: "Wait."})
	rpctest.Call(editor, protocol.MethodConfirm, protocol.ConfirmParams{Digest: rpctest.Call(editor, protocol.MethodProposal, protocol.Target{}).Digest})
	rpctest.Call(editor, protocol.MethodSubscribe, protocol.SubscribeParams{})
	rpctest.Next(editor, protocol.NotifyUpdate)
	var pushed, asked []float64
	for b.Loop() {
		time.Sleep(20 * time.Millisecond) // posts come apart, and not in a flood
		start := time.Now()
		stored := make(chan error)
		go func() {
			_, err := l.Post(post)
			stored <- err
		}()
		rpctest.Await(editor, protocol.NotifyUpdate, func(update protocol.Update) bool { return len(update.Posts) > 0 })
		pushed = append(pushed, time.Since(start).Seconds()*1000)
		w.must(<-stored)
		start = time.Now()
		rpctest.Call(editor, protocol.MethodStatus, protocol.StatusParams{})
		asked = append(asked, time.Since(start).Seconds()*1000)
	}
	slices.Sort(pushed)
	slices.Sort(asked)
	b.ReportMetric(pushed[len(pushed)/2], "p50-ms")
	b.ReportMetric(pushed[len(pushed)*95/100], "p95-ms")
	b.ReportMetric(pushed[len(pushed)/2]/asked[len(asked)/2], "x-request")

	memory, err := (&process.Process{Pid: int32(sidecar.Process.Pid)}).MemoryInfo()
	w.must(err)
	b.ReportMetric(float64(memory.RSS)/1e6, "resident-MB")
	time.Sleep(time.Second)
	before := cpuTime(sidecar.Process.Pid)
	time.Sleep(idle)
	b.ReportMetric((cpuTime(sidecar.Process.Pid)-before).Seconds()*1000/idle.Seconds(), "idle-cpu-ms/s")
}

// cpuTime sums the scheduler's count for each thread, which is finer than the process's ticks.
func cpuTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var ran time.Duration
		data, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(data), &ran) // a thread that has exited counts for nothing
		total += ran
	}
	return total
}
