//go:build race

package sandbox

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

func TestARaceInAProcessThatNobodyHeedsFailsTheTest(t *testing.T) {
	const racing = "AUTODEV_TEST_RACING"
	if os.Getenv(racing) != "" {
		var both sync.WaitGroup
		shared := 0
		both.Go(func() { shared++ })
		shared++
		both.Wait()
		return
	}
	got := errorsOf(t, func(box *Box) {
		box.Setenv(racing, "1")
		box.Setenv(stageVariable, stageInside) // Else it would mount a temp folder of its own over the box.
		unheeded := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		unheeded.Env = box.Env
		_ = unheeded.Run()
	})
	if !strings.Contains(got, "DATA RACE") {
		t.Errorf("the test failed with %q", got)
	}
}
