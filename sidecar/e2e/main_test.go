// Package e2e tests the built binary as a user runs it, each test in a sandbox of its own.
package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"autodev/sidecar/e2e/sandbox"
)

// patience bounds every wait, so that a test fails instead of hanging.
const patience = time.Minute

func TestMain(m *testing.M) {
	sandbox.WithBinary(func() error { return sandbox.Run(m) })
}

// binary is the path of the built autodev.
func binary() string { return sandbox.Binary() }

// eventually is a program for a test's scripts. It runs a command until that succeeds, for a minute or so.
const eventually = `#!/bin/sh
tries=0
until "$@"; do
	[ $((tries += 1)) -lt 2000 ] || { echo "gave up waiting for: $*" >&2; exit 1; }
	sleep 0.03
done
`

// newBox is a sandbox with autodev on its PATH. What the test started in it ends with the test.
func newBox(t testing.TB) *sandbox.Box { return newBoxFor(t, 3*patience) }

func newBoxFor(t testing.TB, limit time.Duration) *sandbox.Box {
	t.Helper()
	box := sandbox.New(t)
	box.Link("autodev", binary())
	if err := os.WriteFile(filepath.Join(box.Bin, "eventually"), []byte(eventually), 0o700); err != nil {
		t.Fatal(err)
	}
	box.EndWithin(limit)
	return box
}
