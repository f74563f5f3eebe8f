//go:build unix

package proc

import (
	"os/exec"
	"testing"
)

func TestLaunchGivesTheGreetingOrNoneAndThenTheExit(t *testing.T) {
	for script, want := range map[string]int{"echo 7; exit 3": 7, "exit 3": 0, "echo words; exit 3": 0} {
		greeted, exited, err := Launch[int](exec.Command("sh", "-c", script))
		if err != nil {
			t.Fatal(err)
		}
		if got, exit := <-greeted, <-exited; got != want || exit == nil || exit.Error() != "exit status 3" {
			t.Errorf("%s: greeted with %d, and exited with %v", script, got, exit)
		}
	}
}
