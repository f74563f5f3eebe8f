package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"autodev/sidecar/internal/proc"
)

// Mechanism is one system's way to confine a process.
type Mechanism struct {
	Name string
	// Gaps says, a sentence each, what it leaves open on this machine.
	Gaps []string
	// confine changes a launch's spec into one that starts the same program confined.
	confine func(*launch) error
}

// ErrUnavailable means that this machine offers no mechanism. The error that wraps it has the fix.
var ErrUnavailable = errors.New("this machine has no sandbox to confine agents with")

// Detect returns the best mechanism that works here.
var Detect = sync.OnceValues(detect)

// launch is one confined process, and what is kept up for it outside.
type launch struct {
	Policy
	spec proc.Spec
	// dir holds the launch's sockets and files.
	dir   string
	proxy *proxy
	// cleanUps run once the process has exited, the last first.
	cleanUps []func()
}

// Start is proc.Start under a policy. With none, the process is not confined.
func Start(spec proc.Spec, policy *Policy) (*proc.Child, error) {
	if policy == nil {
		return proc.Start(spec)
	}
	spec, err := Confine(spec, *policy)
	if err != nil {
		return nil, err
	}
	child, err := proc.Start(spec)
	if err != nil {
		spec.Exited()
	}
	return child, err
}

// Confine returns the spec that starts a program under a policy. Its Exited must be called.
func Confine(spec proc.Spec, policy Policy) (proc.Spec, error) {
	mechanism, err := Detect()
	if err != nil {
		return spec, err
	}
	return mechanism.apply(spec, policy)
}

func (m Mechanism) apply(spec proc.Spec, policy Policy) (_ proc.Spec, err error) {
	if spec.Env == nil {
		spec.Env = os.Environ()
	}
	// Outside, so that a missing program fails as it does with no sandbox.
	program, err := proc.LookPath(spec.Argv[0], spec.Dir, spec.Env)
	if err != nil {
		return spec, err
	}
	spec.Argv = append([]string{program}, spec.Argv[1:]...)
	l := &launch{Policy: policy, spec: spec, proxy: newProxy(policy, spec.Env)}
	// A socket's path must be short, which one in $TMPDIR may not be.
	if l.dir, err = os.MkdirTemp("/tmp", "autodev-"); err != nil {
		return spec, fmt.Errorf("set up the sandbox: %w", err)
	}
	l.Read = append(slices.Clip(l.Read), l.dir)
	l.spec.Env, l.spec.Exited = append(withoutSecrets(spec.Env, policy.Env), policy.SetEnv...), l.close
	for _, path := range append(policy.missing(), l.dir) {
		l.atExit(func() { _ = os.RemoveAll(path) }) // there is nobody left to tell
	}
	l.atExit(l.proxy.close)
	if err = os.MkdirAll(l.Temp, 0o700); err == nil {
		err = m.confine(l)
	}
	if err != nil {
		l.close()
		return spec, fmt.Errorf("set up the sandbox: %w", err)
	}
	return l.spec, nil
}

func (l *launch) atExit(cleanUp func()) { l.cleanUps = append(l.cleanUps, cleanUp) }

func (l *launch) close() {
	for _, cleanUp := range slices.Backward(l.cleanUps) {
		cleanUp()
	}
}

// listen opens a listener that lasts as long as the process.
func (l *launch) listen(network, address string) (net.Listener, error) {
	listener, err := net.Listen(network, address)
	if err == nil {
		l.atExit(func() { _ = listener.Close() })
	}
	return listener, err
}

// write puts a file in the launch's folder.
func (l *launch) write(content []byte) (path string, err error) {
	file, err := os.CreateTemp(l.dir, "file-")
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return filepath.Clean(file.Name()), errors.Join(err, file.Close())
}
