//go:build unix

package proc

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
)

const detachVariable = "PROC_TEST_DETACH"

// With detachVariable set, the test binary is a parent of a process in another session.
func TestMain(m *testing.M) {
	if os.Getenv(detachVariable) == "" {
		os.Exit(m.Run())
	}
	cmd := exec.Command("sh", "-c", "trap '' TERM; echo $$; exec sleep 600")
	cmd.Stdout = os.Stdout
	Detach(cmd)
	_ = cmd.Run()
}

func shell(t *testing.T, script string, env ...string) *Child {
	t.Helper()
	child, err := Start(Spec{Argv: Shell(script), Dir: t.TempDir(), Env: append(env, "PATH="+os.Getenv("PATH"))})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(child.Close)
	return child
}

// announced identifies the process whose pid is the next line of output.
func announced(t *testing.T, output io.Reader) protocol.Process {
	t.Helper()
	var pid int
	if _, err := fmt.Fscanln(output, &pid); err != nil {
		t.Fatal(err)
	}
	p, err := Identify(pid)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { EndTree(p) })
	return p
}

func TestReusedPidIsDeadAndNeverSignalled(t *testing.T) {
	child := shell(t, "sleep 600")
	earlier := protocol.Process{PID: child.Process.PID, Birth: "another"}
	EndTree(earlier)
	EndTree(protocol.Process{})
	if Alive(earlier) || Alive(protocol.Process{}) || !Alive(child.Process) || !Alive(Self()) {
		t.Error("only the child and the test should be alive")
	}
}

func TestZombieIsDead(t *testing.T) {
	cmd := exec.Command("sleep", "600")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = cmd.Wait() }()
	p, err := Identify(cmd.Process.Pid)
	if err != nil {
		t.Fatal(err)
	}
	EndTree(p)
	if _, err := Identify(p.PID); Alive(p) || err == nil {
		t.Error("an unreaped process counts as alive")
	}
}

func TestEndReachesOrphansAndOtherSessionsThatIgnoreTheRequest(t *testing.T) {
	self, _ := os.Executable()
	child := shell(t, `(sleep 600 & echo $!); "$SELF"; :`, "SELF="+self, detachVariable+"=1")
	output := bufio.NewReader(child.Stdout)
	orphan, detached := announced(t, output), announced(t, output)
	child.End()
	child.End()
	if Alive(child.Process) || Alive(orphan) || Alive(detached) {
		t.Errorf("alive: child %v, orphan %v, detached %v", Alive(child.Process), Alive(orphan), Alive(detached))
	}
	if code := child.ExitCode(); code != 143 {
		t.Errorf("exit code %d, want 143 for SIGTERM", code)
	}
}

func TestServerLeftBehindNeitherHoldsOutputOpenNorIsEnded(t *testing.T) {
	mark := t.TempDir()
	child := shell(t, `(while :; do echo noise; echo noise >&2; sleep 0.01; done) >&2 3>&1 & sleep 600 & echo $!; echo last; exit 3`, "MARK="+mark)
	t.Cleanup(func() {
		found, _ := Marked("MARK", mark)
		for _, f := range found {
			EndTree(f.Process)
		}
	})
	output := bufio.NewReader(child.Stdout)
	server := announced(t, output)
	rest, err := io.ReadAll(output)
	if string(rest) != "last\n" || err != nil || child.ExitCode() != 3 {
		t.Errorf("read %q, %v; exit code %d", rest, err, child.ExitCode())
	}
	child.Close()
	if !Alive(server) {
		t.Error("the server was ended")
	}
}

func TestOutputWaitsForALateReader(t *testing.T) {
	child := shell(t, `printf '%8000s' ''; printf '%20000s' why >&2`)
	<-child.Done()
	if output, _ := io.ReadAll(child.Stdout); len(output) != 8000 {
		t.Errorf("read %d bytes, want 8000", len(output))
	}
	if tail := child.StderrTail(); tail != "why" {
		t.Errorf("stderr tail %q", tail)
	}
}

func TestCloseReturnsThoughNobodyReads(t *testing.T) {
	child := shell(t, "yes")
	child.Close()
	select {
	case <-child.Done():
	case <-time.After(hang.Wait):
		t.Fatal("not done")
	}
}

func TestMarkedFindsOnlyTheExactValue(t *testing.T) {
	mark := t.TempDir()
	child, other := shell(t, "echo $$; read line", "MARK="+mark), shell(t, "echo $$; read line", "MARK="+mark+"x")
	announced(t, child.Stdout)
	announced(t, other.Stdout)
	found, err := Marked("MARK", mark)
	if err != nil || len(found) != 1 || found[0].Process != child.Process || !strings.Contains(found[0].Command, "read line") {
		t.Errorf("found %v, %v", found, err)
	}
}

func TestOnlyForebearsAreAncestors(t *testing.T) {
	parent, err := Identify(os.Getppid())
	if err != nil {
		t.Fatal(err)
	}
	if !HasAncestor(parent) || HasAncestor(Self()) || HasAncestor(shell(t, "read line").Process) ||
		HasAncestor(protocol.Process{PID: parent.PID, Birth: "another"}) {
		t.Error("only the parent is an ancestor")
	}
}

func TestProgramIsFoundByTheChildsPathAndFolder(t *testing.T) {
	dir := t.TempDir()
	tool := filepath.Join(dir, "tool")
	if err := os.WriteFile(tool, []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, env := range map[string][]string{"tool": {"PATH=/none", "PATH=" + dir}, "./tool": {}, tool: {}} {
		if path, err := LookPath(name, dir, env); path != tool {
			t.Errorf("%s: found %q, %v", name, path, err)
		}
	}
	for _, name := range []string{"sh", "tool", "./missing"} {
		_, err := Start(Spec{Argv: []string{name}, Dir: dir, Env: []string{"PATH=.:"}})
		if !errors.Is(err, exec.ErrNotFound) && !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := Start(Spec{Argv: []string{tool}, Dir: filepath.Join(dir, "gone")}); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing folder must not pass for a missing program: %v", err)
	}
}
