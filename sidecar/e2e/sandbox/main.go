package sandbox

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"
)

// Main is a TestMain that only calls Run.
func Main(m *testing.M) {
	if Run(m) != nil {
		os.Exit(1)
	}
}

// Run runs the tests in a network namespace with nothing but loopback.
// Where the system allows none, it says so and runs them as they are.
func Run(m *testing.M) error {
	code, elsewhere, err := isolate()
	if err != nil {
		fmt.Fprintf(os.Stderr, "sandbox: running without a network namespace: %v\n", err)
	}
	if !elsewhere {
		stopPassingOnIgnoredSignals()
		code = m.Run()
	}
	if code != 0 {
		return fmt.Errorf("the tests ended with exit code %d", code)
	}
	return nil
}

// Under & or nohup these signals are ignored, and every program that a test starts
// would inherit that. A signal that is caught is not passed on.
func stopPassingOnIgnoredSignals() {
	for _, each := range []os.Signal{syscall.SIGINT, syscall.SIGHUP} {
		if signal.Ignored(each) {
			signal.Notify(make(chan os.Signal, 1), each)
		}
	}
}
