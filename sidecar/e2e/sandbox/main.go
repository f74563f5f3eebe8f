package sandbox

import (
	"fmt"
	"os"
	"testing"
)

// Main is a TestMain that runs the tests in a network namespace with nothing but
// loopback. Where the system allows none, it says so and runs them as they are.
func Main(m *testing.M) {
	if err := isolate(); err != nil {
		fmt.Fprintf(os.Stderr, "sandbox: running without a network namespace: %v\n", err)
	}
	os.Exit(m.Run())
}
