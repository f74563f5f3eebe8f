//go:build unix

package restore

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

var alone = flag.Bool("alone", false, "this process runs one test, which may limit it")

// A limit of zero on the size of files fails each write, as a full disk does.
func TestDiskThatFillsAtAnyStepLosesNothing(t *testing.T) {
	t.Parallel()
	if !*alone {
		args := []string{"-alone", "-test.run=^" + t.Name() + "$", "-test.short=" + flag.Lookup("test.short").Value.String()}
		if out, err := exec.CommandContext(t.Context(), os.Args[0], args...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	atEachStep(t, func(s scene, n int) bool {
		var roomy syscall.Rlimit
		s.ok(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &roomy))
		happened, err := s.applyWith(s.plan(s.target), n, func() {
			s.ok(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Max: roomy.Max}))
		})
		s.ok(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &roomy))
		if !happened {
			return false
		}
		if !errors.Is(err, syscall.EFBIG) {
			t.Fatalf("step %d: got %v, want the disk's error", n, err)
		}
		if CheckFinished(s.record()) == nil {
			s.refused(err, "no file was changed")
			s.equal("files", s.files(), s.before)
		} else {
			s.refused(err, "`autodev restore 0` finishes it")
		}
		s.finish()
		return true
	})
}
