package crash

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
)

// step names a call so that it is known again in another run of the script.
type step struct {
	// stretch is named for the last post that this daemon wrote, or else for how it came to start.
	stretch string
	op      operation
	file    string
	nth     int
}

func (s step) String() string { return fmt.Sprintf("%s, %s %s #%d", s.stretch, s.op, s.file, s.nth) }

// fault is something that can go wrong at a step.
type fault string

const (
	noFault fault = ""
	// killed: the daemon dies before the call, and its agent lives on.
	killed fault = "kill"
	// powerCut: every process dies, and the disk loses what was not synced.
	powerCut fault = "power-cut"
	// failed: the call fails, and the next one works.
	failed fault = "io-error"
	// diskFull: the call fails, as does each that needs space until the daemon has exited.
	diskFull fault = "disk-full"
)

// recovery is the stretch from a fault to the next post. It has no steps of a run with no faults.
const recovery = "recovery"

// saboteur chooses the faults of a run.
type saboteur interface {
	faultAt(step) fault
	// doneBefore reports whether no fault is left for this stretch or a later one.
	doneBefore(stretch string) bool
}

// play runs the script to its end, or until it has gone on after its last fault.
// After a fault it starts the daemon again, as the supervisor or the user would.
func (w *world) play(sabotage saboteur) {
	w.Helper()
	disk, origin := newDisk(), "first start"
	for deadline := time.Now().Add(3 * patience); ; {
		if time.Now().After(deadline) {
			w.Fatalf("the script never ended; it is at the %s", origin)
		}
		if !w.state().Status.Active() {
			w.put(protocol.Request{Kind: protocol.RequestResume})
		}
		suffered := w.live(origin, disk, sabotage)
		if suffered == powerCut {
			w.killAll()
			w.must(disk.cutPower())
		}
		// A program that the daemon was just starting holds its lock for a moment longer. The supervisor waits too.
		w.await(func() bool { return !ledger.IsLocked(w.Run) })
		state := w.state()
		switch {
		case state.Status == protocol.Completed, w.cutShort && suffered == noFault && state.Status != protocol.Errored:
			return
		case state.Status == protocol.Gated && state.Gate != nil && w.inboxIsEmpty(),
			state.Status == protocol.AwaitingUser && state.Question != nil && w.inboxIsEmpty():
			if state.Question != nil {
				// Git must work for the user. This also keeps the next start the same, whatever recoveries committed.
				w.run("sh", "-c", "git add -A && git commit -q --allow-empty -m 'By the user'")
			}
			for _, request := range owed(state) {
				w.request(request)
			}
			origin = "start from " + string(state.Status)
		case suffered != noFault:
			origin = recovery
		default:
			w.Fatalf("with no new fault, the run stopped as %s: %s", state.Status, state.Reason)
		}
	}
}

func (w *world) put(request protocol.Request) {
	_, err := w.Inbox().Put(request)
	w.must(err)
}

// request is put for what must reach the thread.
func (w *world) request(request protocol.Request) {
	w.put(request)
	acknowledge(w.box.Home, string(request.Kind)+" "+request.Text)
}

func (w *world) inboxIsEmpty() bool {
	requests, _, err := w.Inbox().List()
	w.must(err)
	return len(requests) == 0
}

// random matches the parts of names that differ from run to run.
var random = regexp.MustCompile(`project-\w+|claim-\w+|objects/.*|\d{8}-\d{6}-\w+|\d{19}-\w+|\d{3,}[\w.:-]*`)

// life is one daemon, from its start to its exit.
type life struct {
	mu       sync.Mutex
	stretch  string
	counts   map[step]int
	suffered fault
	dead     bool
	full     bool
}

// live runs one daemon, and returns the last fault that it suffered.
func (w *world) live(origin string, disk *disk, sabotage saboteur) fault {
	w.Helper()
	var output bytes.Buffer
	daemon := w.command(binary, "daemon", "--supervised")
	daemon.Stdout, daemon.Stderr = &output, &output
	l := &life{stretch: origin, counts: map[step]int{}}
	stop, err := trace(daemon, func(c call) syscall.Errno {
		l.mu.Lock()
		defer l.mu.Unlock()
		switch {
		case !strings.HasPrefix(c.path, w.box.Home+"/"):
			return 0
		case l.dead, l.full && c.op != opRemove && c.op != opTruncate:
			return syscall.ENOSPC
		case c.changesNothing():
			return 0
		}
		s := l.name(w, c)
		chosen := sabotage.faultAt(s)
		if chosen == noFault {
			disk.before(c)
			if c.op == opWrite && c.path == w.ThreadPath() {
				l.stretch = "after " + labelOf(string(c.data))
				if !w.cutShort && sabotage.doneBefore(l.stretch) {
					_, err := w.Inbox().Put(protocol.Request{Kind: protocol.RequestPause})
					w.cutShort = err == nil
				}
			}
			return 0
		}
		w.faults = append(w.faults, fmt.Sprintf("%s at %s", chosen, s))
		l.stretch = recovery
		l.suffered, l.dead, l.full = chosen, chosen == killed || chosen == powerCut, chosen == diskFull
		if l.dead {
			_ = daemon.Process.Kill() // it cannot have exited: it is waiting for this answer
		}
		if l.full {
			return syscall.ENOSPC
		}
		return syscall.EIO
	})
	w.must(err)
	w.Cleanup(stop)

	hung := time.AfterFunc(patience, func() { _ = daemon.Process.Signal(syscall.SIGQUIT) })
	err = daemon.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	if !hung.Stop() || err != nil && l.suffered == noFault || strings.Contains(output.String(), "panic:") {
		w.Fatalf("the daemon hung or failed by itself: %v\n%s", err, &output)
	}
	return l.suffered
}

func (l *life) name(w *world, c call) step {
	s := step{stretch: l.stretch, op: c.op, file: random.ReplaceAllString(strings.TrimPrefix(c.path, w.box.Home+"/"), "*")}
	l.counts[s]++
	s.nth = l.counts[s]
	return s
}
