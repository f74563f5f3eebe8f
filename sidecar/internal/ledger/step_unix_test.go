//go:build unix

package ledger_test

import (
	"os"
	"os/exec"
	"testing"

	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
)

func TestTheBrowserOfAnExaminerThatWasKilledIsClosed(t *testing.T) {
	run := newProject(t)
	standIn := exec.CommandContext(t.Context(), "sleep", "600")
	proc.Detach(standIn)
	must(t, standIn.Start())
	go func() { _ = standIn.Wait() }()
	process, err := proc.Identify(standIn.Process.Pid)
	must(t, err)
	must(t, os.MkdirAll(run.Exam().Dir, 0o700))
	must(t, ledger.WriteBrowser(run.Exam(), ledger.Browser{Process: process}))

	if must(t, ledger.EndLostStep(run)); proc.Alive(process) {
		t.Error("it is still open")
	}
}
