package sandbox

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func TestABoxSeesNoneOfTheMachinesAgentsOrVariables(t *testing.T) {
	machine := t.TempDir()
	if err := os.WriteFile(filepath.Join(machine, "claude"), []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", machine+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("ANTHROPIC_API_KEY", "the machine's")

	shell := exec.CommandContext(t.Context(), "sh", "-c", `command -v claude; echo "$ANTHROPIC_API_KEY"; git config user.name`)
	shell.Dir = machine
	shell.Env = New(t).Env
	out, err := shell.Output()
	if got := strings.TrimSpace(string(out)); err != nil || got != "Test User" {
		t.Errorf("got %q, %v; want the box's git identity alone", got, err)
	}
}

func TestOnlyLoopbackIsUpInsideTheNamespace(t *testing.T) {
	if os.Getenv("AUTODEV_TEST_SANDBOX") == "" {
		t.Skip("this system allows no network namespace")
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, each := range interfaces {
		if up, loopback := each.Flags&net.FlagUp != 0, each.Flags&net.FlagLoopback != 0; up != loopback {
			t.Errorf("%s has flags %v", each.Name, each.Flags)
		}
	}
}
