//go:build unix

package proc

import "testing"

func TestAnOrphanThatShowsNoEnvironmentEndsWithTheMarkedProcessThatItRestarts(t *testing.T) {
	mark := t.TempDir()
	// The loop has no environment, as a shell on macOS seems to have.
	child := shell(t, `env -i /bin/sh -c 'while :; do MARK=$0 /bin/sh -c "echo $$; exec /bin/sleep 600"; done' `+mark+` & read line`)
	loop := announced(t, child.Stdout)
	t.Cleanup(func() { EndTree(loop) })
	_ = child.Stdin.Close()
	<-child.Done()
	if err := EndMarked("MARK", mark); err != nil || Alive(loop) {
		t.Errorf("got %v, and the loop is alive: %v", err, Alive(loop))
	}
}
