package sandbox

import (
	"os"
	"path/filepath"
)

// failOnRaces fails the test if a program in the box, built with -race, finds a
// race. Nobody reads a detached process's stderr or exit code, so each reports to a file in dir.
func (b *Box) failOnRaces(dir string) {
	prefix := filepath.Join(dir, "race")
	// By default the detector also sleeps for a second as each process exits.
	b.Setenv("GORACE", "atexit_sleep_ms=0 log_path='"+prefix+"'")
	b.t.Cleanup(func() {
		paths, _ := filepath.Glob(prefix + ".*")
		for _, path := range paths {
			report, err := os.ReadFile(path)
			b.must(err)
			b.t.Errorf("a process that this test started has a data race:\n%s", report)
		}
	})
}
