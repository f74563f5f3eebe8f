package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
)

// Mechanism is one system's way to confine a process.
type Mechanism struct {
	Name string
	// Gaps says, a sentence each, what it leaves open on this machine.
	Gaps []string
	// Fix, if there is one, would provide a better mechanism. It is set beside an error too.
	Fix string
	// confine changes a launch's spec into one that starts the same program confined.
	confine func(*launch) error
}

// candidate is a mechanism that the system may offer. find says why it does not.
type candidate struct {
	name string
	find func() (Mechanism, error)
}

// ErrUnavailable means that this machine offers no mechanism.
var ErrUnavailable = errors.New("this machine has no sandbox")

// detected keeps only a success, so that a process that lives long sees a fix.
var detected atomic.Pointer[Mechanism]

// Detect returns the best mechanism that works here, or the one that AUTODEV_SANDBOX names.
func Detect() (Mechanism, error) {
	if known := detected.Load(); known != nil {
		return *known, nil
	}
	found, err := detect(os.Getenv(protocol.EnvSandbox))
	if err == nil {
		detected.Store(&found)
	}
	return found, err
}

func detect(wanted string) (Mechanism, error) {
	var fix string
	var faults []string
	for _, c := range mechanisms {
		// Whether to confine at all is the caller's matter.
		if wanted != "" && !strings.EqualFold(wanted, "off") && !strings.EqualFold(wanted, c.name) {
			continue
		}
		found, err := c.find()
		if fix = cmp.Or(fix, found.Fix); err == nil {
			found.Name, found.Fix = c.name, fix
			return found, nil
		}
		faults = append(faults, fmt.Sprintf("%s: %v", c.name, err))
	}
	if faults == nil {
		return Mechanism{Fix: "unset " + protocol.EnvSandbox}, fmt.Errorf("%w called %.40q", ErrUnavailable, wanted)
	}
	return Mechanism{Fix: fix}, fmt.Errorf("%w (%s)", ErrUnavailable, strings.Join(faults, "; "))
}

// try runs a mechanism's program, and makes an error of its complaint.
func try(argv []string) error {
	said, err := exec.Command(argv[0], argv[1:]...).CombinedOutput()
	if err != nil && len(said) > 0 {
		return errors.New(strings.Join(strings.Fields(string(said)), " "))
	}
	return err
}

// Verify confines a shell, and fails unless that can write its own folder and no other.
func Verify(ctx context.Context, env []string) error {
	dir, err := os.MkdirTemp("/tmp", "autodev-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	own := filepath.Join(dir, "own")
	if err := os.Mkdir(own, 0o700); err != nil {
		return err
	}
	var answer proc.Answer
	err = Run(proc.Spec{Argv: proc.Shell("echo >file || exit; ! (echo >../file)"), Dir: own, Env: env},
		Policy{Sandbox: protocol.Sandbox{Write: []string{own}}, Temp: dir}.With(Credentials(env)),
		func(spec proc.Spec) (err error) {
			answer, err = proc.Query(ctx, spec)
			return err
		})
	if err == nil && answer.ExitCode != 0 {
		err = errors.New(cmp.Or(answer.StderrTail, "a confined command could write outside its folder"))
	}
	return err
}
