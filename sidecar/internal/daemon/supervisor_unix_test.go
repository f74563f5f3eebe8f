//go:build unix

package daemon

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

// busyDaemon is scripted. It finds the run taken, and outlives the holder, whose pid is $1.
// Started again, it ends the run by removing its records, $2 and $3.
const busyDaemon = `
gone() { ! ps -o stat= -p "$1" | grep -qv Z; }
if gone "$1"; then
	rm "$2" "$3"; echo '{"pid":1}'
else
	echo '{"busy":true}'; kill -9 "$1"; for try in $(seq 6000); do gone "$1" && break; sleep 0.01; done
fi`

func TestADaemonThatDiesWhileItIsAdoptedIsStartedAgain(t *testing.T) {
	orphan := exec.Command("sleep", "1000")
	if err := orphan.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = orphan.Process.Kill(), orphan.Wait() })
	p := runs.Current(project.Project{Root: t.TempDir(), Dir: filepath.Join(t.TempDir(), "run")})
	recordRunning(t, p, orphan.Process.Pid)

	daemon := []string{"sh", "-c", busyDaemon, "sh", strconv.Itoa(orphan.Process.Pid), p.JournalPath(), p.StatePath()}
	s := &supervisor{run: p, daemon: daemon, greeter: &greeter{launcher: io.Discard}}
	if err := s.keepAlive(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(p.JournalPath()); err == nil {
		t.Error("no daemon was started in the dead one's place")
	}
}

func recordRunning(t *testing.T, run runs.Run, pid int) {
	t.Helper()
	l, err := ledger.Open(run)
	if err != nil {
		t.Fatal(err)
	}
	process, err := proc.Identify(pid)
	running := protocol.StatusChange{Status: protocol.Running}
	if err := errors.Join(err, l.Record(protocol.Entry{Daemon: &process}), l.Record(protocol.Entry{Status: &running}), l.Close()); err != nil {
		t.Fatal(err)
	}
}
