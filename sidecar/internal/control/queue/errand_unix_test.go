//go:build unix

package queue

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

func TestAStepThatHangsHoldsUpNoRound(t *testing.T) {
	run := runs.AddedAs(project.Project{Dir: t.TempDir()}, "hung")
	// Reading a pipe hangs, as asking a remote can.
	order := filepath.Join(run.Dir, "order.json")
	if err := errors.Join(run.MakeDir(), syscall.Mkfifo(order, 0o600)); err != nil {
		t.Fatal(err)
	}
	w := &watcher{tending: map[string]*tending{}}
	e := entry{run: &control.Run{Run: run}, order: protocol.Order{Pull: &protocol.PullOrder{}}}
	s := state{added: []entry{e}, now: time.Now(), queue: runs.Queue{Busy: true}}
	s.current = entry{run: &control.Run{}}
	for range 2 {
		if w.collect(); w.act(t.Context(), s) || !w.isAside(e) || !w.hasWork(s) || !w.isBusy(s) {
			t.Fatalf("the step is not under way beside the rounds: %+v", w)
		}
	}
	if err := os.WriteFile(order, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if w.awaitErrand(); w.tending["hung"] == nil {
		t.Error("the step's outcome is lost")
	}
}
