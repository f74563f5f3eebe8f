//go:build unix

package check

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
)

func run(t *testing.T, c protocol.Check) protocol.CheckResult {
	t.Helper()
	result, err := Run(t.Context(), c, t.TempDir(), unconfined(), filepath.Join(t.TempDir(), "logs", "check.log"))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestFailureOrEmptyPassFailsWithItsCause(t *testing.T) {
	for _, c := range []struct {
		check protocol.Check
		cause string
	}{
		{protocol.Check{Run: "echo FAIL; exit 2"}, "code 2"},
		{protocol.Check{Run: "no-such-tool"}, `"no-such-tool" was not found`},
		{protocol.Check{Run: "no-such-tool | cat", Quiet: true}, `"no-such-tool" was not found`},
		{protocol.Check{Run: "echo start; no-such-tool"}, "not found"},
		{protocol.Check{Run: "cat"}, "printed nothing"},
		{protocol.Check{Run: `printf '\033[0m \r\n'`}, "printed nothing"},
		{protocol.Check{Run: "echo 0 passed", Expect: "[1-9] passed"}, "does not match"},
		{protocol.Check{Run: "true", Quiet: true, Expect: "ok"}, "does not match"},
		{protocol.Check{Run: "echo ok", Expect: "(\n"}, "not a regular expression"},
		{protocol.Check{Run: " ", Quiet: true}, "no command"},
	} {
		if got := run(t, c.check); got.Passed || !strings.Contains(got.Problem, c.cause) || strings.Contains(got.Problem, "\n") {
			t.Errorf("%+v: got %+v, want %q", c.check, got, c.cause)
		}
	}
}

func TestPassIsSeenThroughColourAndLineEndings(t *testing.T) {
	for _, c := range []protocol.Check{
		{Run: "true", Quiet: true, TimeoutMin: 1e30},
		{Run: "echo ok >&2"},
		{Run: `printf 'start\r\n\033[1;32m3\033[0m passed\r\nend'`, Expect: `^3 passed$\nend`},
		{Run: `printf '\357\273\277ok\tcafé ✓'`, Expect: `^ok\tcafé ✓$`},
		{Run: `printf '\033]0;title\ncaf\351 50%%\rok\n'`, Expect: `^ok$`},
	} {
		if got := run(t, c); !got.Passed || got.Problem != "" {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestCheckThatRanNoTestDoesNotPass(t *testing.T) {
	for printed, passes := range map[string]bool{
		"ss\n---\nRan 2 tests in 0.0s\n\nOK (skipped=2)":                  false,
		"s.\n---\nRan 1 test in 0.0s\n\nOK (skipped=1)":                   true, // a whole class is skipped, and not counted
		"Ran 2 tests in 0.0s\n\nOK (skipped=1)":                           true,
		"[WARNING] Tests run: 2, Failures: 0, Errors: 0, Skipped: 2":      false,
		"[WARNING] Tests run: 12, Failures: 0, Errors: 0, Skipped: 2":     true,
		"[INFO] Tests are skipped.":                                       false,
		"==== \033[33m2 skipped\033[0m, 1 warning in 0.01s ====":          false,
		"==== 1 passed, 2 skipped in 0.01s ====":                          true,
		"Test Suites: 1 passed, 1 total\nTests:       1 todo, 1 total":    false,
		"test result: ok. 0 passed; 1 ignored":                            false,
		"test result: ok. 10 passed\ntest result: ok. 0 passed":           true,
		"# pass 0\n# skipped 1":                                           false,
		"2 examples, 0 failures, 2 pending":                               false,
		"=== RUN   TestA\n--- SKIP: TestA (0.00s)\nPASS\nok  \ta\t0.002s": false,
		"?   \ta\t[no test files]\nok  \tb\t0.002s [no tests to run]":     false,
		"?   \ta\t[no test files]\nok  \tb\t0.002s":                       true,
		"Skipped 2 files": true,
	} {
		c := protocol.Check{Run: "echo '" + printed + "'"}
		if got := run(t, c); got.Passed != passes {
			t.Errorf("%q: got %+v", printed, got)
		}
	}
	if got := run(t, protocol.Check{Run: "echo 0 passed", Quiet: true}); !got.Passed {
		t.Errorf("a quiet check: got %+v", got)
	}
}

func TestGoIsAskedWhetherItSkippedEveryTest(t *testing.T) {
	dir := t.TempDir()
	shell := unconfined()
	shell.Env = append(shell.Env, "PATH="+dir+":"+os.Getenv("PATH"))
	for verbose, passes := range map[string]bool{"echo --- SKIP": false, "echo --- PASS; sleep 600": true} {
		scripted := "#!/bin/sh\nif [ $2 = -v ]; then " + verbose + "; fi\necho ok a 0.002s\n"
		if err := os.WriteFile(filepath.Join(dir, "go"), []byte(scripted), 0o700); err != nil {
			t.Fatal(err)
		}
		if got, err := Run(t.Context(), protocol.Check{Run: "go test ./..."}, dir, shell, filepath.Join(dir, "log")); err != nil || got.Passed != passes {
			t.Errorf("%s: got %+v, %v", verbose, got, err)
		}
	}
}

func TestLongLineIsMatchedAndLoggedWholeButTailIsShort(t *testing.T) {
	got := run(t, protocol.Check{Run: `yes é | head -n 200000 | tr -d '\n'; printf '\033[32mok!\a'`, Expect: "éok!$"})
	if !got.Passed || len(got.Tail) > tailBytes || !utf8.ValidString(got.Tail) || !strings.HasSuffix(got.Tail, "éok!") {
		t.Errorf("got %+v", got)
	}
	if log, err := os.ReadFile(got.Log); len(log) != 400_009 {
		t.Errorf("logged %d bytes, %v", len(log), err)
	}
}

func TestEndlessOutputFailsBeforeItFillsTheDisk(t *testing.T) {
	const limit = 4 << 10
	for command, want := range map[string]string{"yes": "printed over 4 KB and was ended; if that is normal, have it print less", "printf %04096d 0": ""} {
		var log strings.Builder
		problem, _, err := execute(t.Context(), protocol.Check{Run: command}, t.TempDir(), unconfined(), &log, limit)
		if problem != want || err != nil || log.Len() > limit+1 {
			t.Errorf("%s: logged %d bytes; %q, %v", command, log.Len(), problem, err)
		}
	}
}

func TestTimeoutEndsTheWholeTree(t *testing.T) {
	got := run(t, protocol.Check{Run: "sleep 600 & echo $!; wait", TimeoutMin: 0.02})
	if got.Passed || !strings.Contains(got.Problem, "0.02 min") {
		t.Errorf("got %+v", got)
	}
	pid, err := strconv.Atoi(got.Tail)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := proc.Identify(pid); err == nil {
		t.Error("its child is still running")
	}
}

func TestCancellingAndAnUnwritableLogAreErrorsNotResults(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	dir := t.TempDir()
	c := protocol.Check{Run: "sleep 600", Quiet: true}
	if got, err := Run(ctx, c, dir, unconfined(), filepath.Join(dir, "log")); got.Passed || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("cancelled: got %+v, %v", got, err)
	}
	if got, err := Run(t.Context(), c, dir, unconfined(), dir); got.Passed || err == nil {
		t.Errorf("log is a folder: got %+v, %v", got, err)
	}
}
