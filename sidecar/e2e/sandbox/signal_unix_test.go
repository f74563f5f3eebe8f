//go:build unix

package sandbox

import (
	"os"
	"os/exec"
	"testing"
)

func TestProgramsHearSignalsThatTheTestsWereStartedIgnoring(t *testing.T) {
	const again = "AUTODEV_TEST_IGNORING"
	if os.Getenv(again) == "" {
		tests := exec.CommandContext(t.Context(), "sh", "-c", `trap '' INT HUP; exec "$@"`, "sh", os.Args[0], "-test.run=^"+t.Name()+"$")
		tests.Env = append(os.Environ(), again+"=1")
		if out, err := tests.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	for _, name := range []string{"INT", "HUP"} {
		if exec.CommandContext(t.Context(), "sh", "-c", "kill -"+name+" $$").Run() == nil {
			t.Errorf("a shell outlived SIG%s", name)
		}
	}
}
