package check

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/workspace"
)

func TestAFigureIsTheLastMatchAsAPersonReadsIt(t *testing.T) {
	for output, want := range map[string]string{
		"took 3 ms\ntook 12.5 ms\n":         "passed: measured 12.5,",
		"\uFEFFtook \x1b[1m7\x1b[0m ms\r\n": "passed: measured 7,",
		"took 1 ms\rtook 1,234,567 ms":      "passed: measured 1234567,",
		"took 1,5 ms\n":                     `failed: printed "1,5" where`,
		"took NaN ms\n":                     `failed: printed "NaN" where`,
		"ok\n":                              "failed: printed no figure",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "output"), []byte(output), 0o600); err != nil {
			t.Fatal(err)
		}
		c := protocol.Check{Run: "cat output", Metric: protocol.Metric{Pattern: `^took (\S+) ms$`, Better: "lower"}}
		result, err := Run(t.Context(), c, dir, unconfined(), filepath.Join(dir, "log"))
		if got := outcome(result); err != nil || !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %q, %v; want %q", output, got, err, want)
		}
	}
}

func TestAFigureMayBeWorseOnlyByItsTolerance(t *testing.T) {
	for _, c := range []struct {
		metric       protocol.Metric
		base, figure float64
		passes       bool
	}{
		{protocol.Metric{Better: "lower"}, 100, 100, true},
		{protocol.Metric{Better: "lower"}, 100, 101, false},
		{protocol.Metric{Better: "lower"}, 0, 1, false},
		{protocol.Metric{Better: "higher"}, 100, 101, true},
		{protocol.Metric{Better: "higher", Tolerance: 0.1}, 80.4, 80.3, true},
		{protocol.Metric{Better: "higher", Tolerance: 0.1}, 80.4, 80.29, false},
		{protocol.Metric{Better: "lower", Tolerance: 1, TolerancePercent: 5}, 200, 210, true},
		{protocol.Metric{Better: "lower", Tolerance: 1, TolerancePercent: 5}, 200, 211, false},
		{protocol.Metric{Better: "higher", TolerancePercent: 10}, -10, -11, true},
	} {
		if got := compare(c.metric, protocol.CheckResult{Passed: true, Figure: &c.figure}, &c.base); got.Passed != c.passes {
			t.Errorf("%+v: %s", c, outcome(got))
		}
	}
}

func TestABaseWithNoFigurePassesOnlyIfItsOwnFilesAreWhy(t *testing.T) {
	work := t.TempDir()
	if err := os.WriteFile(filepath.Join(work, "bench"), []byte("3"), 0o600); err != nil {
		t.Fatal(err)
	}
	at := func(dir string) Place {
		return func(context.Context) (string, func(), error) { return dir, nil, nil }
	}
	pass := Pass{
		Checks: []protocol.Check{{Run: "cat bench", Metric: protocol.Metric{Pattern: `^\d+`}}}, Dir: work, Shell: unconfined(),
		Log: func(name string) string { return filepath.Join(work, name) }, Base: at(t.TempDir()), Copy: at(work),
	}
	if results, err := pass.Run(t.Context()); err != nil || !results[0].Passed {
		t.Errorf("a new benchmark: got %+v, %v", results, err)
	}
	pass.Copy = pass.Base
	if _, err := pass.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "cannot be judged") {
		t.Errorf("one that runs in no copy: got %v", err)
	}
}

func unconfined() workspace.Shell {
	return workspace.Shell{Env: []string{"PATH=" + os.Getenv("PATH"), protocol.EnvSandbox + "=off"}}
}
