package sandbox

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"autodev/sidecar/internal/proc"
)

// A launch that never reaches its program is tried startAttempts times, and up to outdatedAttempts while the machine changes under it.
const startAttempts, outdatedAttempts = 3, 30

// launch is one confined process, and what is kept up for it outside.
type launch struct {
	Policy
	spec proc.Spec
	// self is this binary.
	self string
	// dir holds what is mounted in the place of other files, and temp the process's temporary ones.
	dir, temp string
	remains   remains
	proxy     *proxy
	// entered, if the mechanism sets it, waits to learn whether the sandbox could be made.
	entered func() bool
	// outdated, which is set with entered, reports whether what the mechanism saw of the machine has since changed.
	outdated func() bool
	// cleanUps run once the process has exited, the last first.
	cleanUps []func()
	closing  sync.Once
}

// Start is proc.Start under a policy. With none, the process is not confined.
func Start(spec proc.Spec, policy *Policy) (*proc.Child, error) {
	if policy == nil {
		return proc.Start(spec)
	}
	mechanism, err := required()
	if err != nil {
		return nil, err
	}
	return mechanism.start(spec, *policy)
}

// Run has run take a program to its end, with the spec that confines it. It is for a caller that
// starts the program in a way of its own, and calls it again if the program was never reached.
func Run(spec proc.Spec, policy Policy, run func(proc.Spec) error) error {
	mechanism, err := required()
	if err != nil {
		return err
	}
	return mechanism.run(spec, policy, run)
}

func (m Mechanism) run(spec proc.Spec, policy Policy, run func(proc.Spec) error) error {
	for attempt := 1; ; attempt++ {
		l, err := m.prepare(spec, policy)
		if err != nil {
			return err
		}
		err = run(l.spec)
		if l.close(); l.entered == nil || l.entered() || err != nil || !l.worthAnother(attempt) {
			return err
		}
	}
}

// worthAnother reports whether to try again after a launch that never reached its program, and has been closed.
func (l *launch) worthAnother(attempt int) bool {
	return attempt < startAttempts || attempt < outdatedAttempts && l.outdated()
}

func required() (Mechanism, error) {
	mechanism, err := Detect()
	if err != nil {
		err = fmt.Errorf("%w; %s, or go without one by `autodev confirm --no-sandbox`", err, mechanism.Fix)
	}
	return mechanism, err
}

// start tries again if the program was never reached, as when a path went away while its rule was applied.
func (m Mechanism) start(spec proc.Spec, policy Policy) (*proc.Child, error) {
	for attempt := 1; ; attempt++ {
		l, err := m.prepare(spec, policy)
		if err != nil {
			return nil, err
		}
		child, err := proc.Start(l.spec)
		if err != nil {
			l.close()
			return nil, err
		}
		if l.entered == nil || l.entered() {
			return child, nil
		}
		said, _ := io.ReadAll(child.Stdout) // It ends with the child.
		child.Close()
		if l.close(); !l.worthAnother(attempt) {
			return nil, fmt.Errorf("set up the sandbox: %s%s", bytes.TrimSpace(said), child.StderrTail())
		}
	}
}

func (m Mechanism) prepare(spec proc.Spec, policy Policy) (*launch, error) {
	if spec.Env == nil {
		spec.Env = os.Environ()
	}
	// Outside, so that a missing program fails as it does with no sandbox.
	program, err := proc.LookPath(spec.Argv[0], spec.Dir, spec.Env)
	if err != nil {
		return nil, err
	}
	spec.Argv = append([]string{program}, spec.Argv[1:]...)
	l := &launch{Policy: policy, spec: spec, proxy: newProxy(policy, spec.Env)}
	l.spec.Env, l.spec.Exited = append(withoutSecrets(spec.Env, policy.Env), policy.SetEnv...), l.close
	l.atExit(func() { l.remains.clear() })
	l.atExit(l.proxy.close)
	keepInherited()
	Recover(l.Temp)
	if err = l.makeFolders(cmp.Or(l.TempIn, proc.Getenv(spec.Env, "TMPDIR"), "/tmp")); err == nil {
		err = m.confine(l)
	}
	if err == nil {
		err = l.remains.store(l.Temp)
	}
	if err != nil {
		l.close()
		return nil, fmt.Errorf("set up the sandbox: %w", err)
	}
	return l, nil
}

// makeFolders makes what every mechanism needs. The temp folder is new, so that a long run's leavings never pile up.
func (l *launch) makeFolders(usersTemp string) (err error) {
	if l.self, err = os.Executable(); err != nil {
		return err
	}
	if l.temp, err = os.MkdirTemp(Resolve(usersTemp), "autodev-"); err != nil {
		l.temp, err = os.MkdirTemp(Resolve("/tmp"), "autodev-") // $TMPDIR may name a folder that has gone.
	}
	l.dir = filepath.Join(l.Temp, "mounts-"+rand.Text())
	l.remains = remains{Owner: proc.Self(), Folders: []string{l.temp, l.dir}, Missing: l.missing(), warn: l.Warn}
	return err
}

// replaced hides the files that the policy gives other content.
func (l *launch) replaced() (hide []rule) {
	for path := range l.Replace {
		hide = append(hide, rule{path, hidden})
	}
	return hide
}

func (l *launch) atExit(cleanUp func()) { l.cleanUps = append(l.cleanUps, cleanUp) }

func (l *launch) close() {
	l.closing.Do(func() {
		for _, cleanUp := range slices.Backward(l.cleanUps) {
			cleanUp()
		}
	})
}

// listen opens a port of the machine's loopback, for as long as the process lasts.
func (l *launch) listen(port int) (net.Listener, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err == nil {
		l.atExit(func() { _ = listener.Close() })
	}
	return listener, err
}
