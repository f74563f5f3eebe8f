//go:build unix

package sandbox

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"autodev/sidecar/e2e/hang"
)

// failing is a test that is meant to fail. It keeps its errors.
type failing struct {
	testing.TB
	errors strings.Builder
}

func (f *failing) Errorf(format string, args ...any) { fmt.Fprintf(&f.errors, format, args...) }

// errorsOf returns what a test with a box reported, up to the end of its clean-up.
func errorsOf(t *testing.T, test func(*Box)) string {
	var recorder failing
	t.Run("box", func(t *testing.T) {
		recorder.TB = t
		test(New(&recorder))
	})
	return recorder.errors.String()
}

func TestATestThatOutlastsItsLimitFailsAndIsFreed(t *testing.T) {
	got := errorsOf(t, func(box *Box) {
		stuck := exec.Command("sleep", "60")
		stuck.Env = box.Env
		box.must(stuck.Start())
		box.EndWithin(100 * time.Millisecond)
		if stuck.Wait() == nil {
			t.Error("the process was not ended")
		}
	})
	if !strings.Contains(got, "has not ended after 100ms") || !strings.Contains(got, "sleep 60") {
		t.Errorf("the test failed with %q", got)
	}
}

func TestProcessesEndBeforeATestsFoldersAreRemoved(t *testing.T) {
	var said strings.Builder
	writer := exec.Command("sh", "-c", `trap 'true >last && echo wrote; exit' TERM; echo >&2; while :; do sleep 0.01; done`)
	errorsOf(t, func(box *Box) {
		box.EndWithin(hang.Test)
		writer.Dir, writer.Env, writer.Stdout = box.t.TempDir(), box.Env, &said
		ready, err := writer.StderrPipe()
		box.must(errors.Join(err, writer.Start()))
		_, err = ready.Read(make([]byte, 1))
		box.must(err)
	})
	if _ = writer.Wait(); said.String() != "wrote\n" {
		t.Errorf("as it ended, the process said %q", &said)
	}
}
