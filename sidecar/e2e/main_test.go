// Package e2e tests the built binary as a user runs it, each test in a sandbox of its own.
package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/e2e/sandbox"
)

// patience bounds every wait, so that a test fails instead of hanging.
const patience = hang.Wait

func TestMain(m *testing.M) {
	sandbox.WithBinary(func() error { return sandbox.Run(m) })
}

// binary is the path of the built autodev.
func binary() string { return sandbox.Binary() }

// eventually is a program for a test's scripts. It runs a command until that succeeds, or patience runs out.
var eventually = fmt.Sprintf(`#!/bin/sh
tries=0
until "$@"; do
	[ $((tries += 1)) -lt %d ] || { echo "gave up waiting for: $*" >&2; exit 1; }
	sleep 0.05
done
`, patience/(50*time.Millisecond))

// newBox is a sandbox with autodev on its PATH. What the test started in it ends with the test.
func newBox(t testing.TB) *sandbox.Box {
	t.Helper()
	box := sandbox.New(t)
	box.Link("autodev", binary())
	if err := os.WriteFile(filepath.Join(box.Bin, "eventually"), []byte(eventually), 0o700); err != nil {
		t.Fatal(err)
	}
	box.EndWithin(hang.Test)
	return box
}
