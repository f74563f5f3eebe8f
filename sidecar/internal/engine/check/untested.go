package check

import (
	"bytes"
	"context"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/workspace"
)

const ranNoTest = `ran no test: all were skipped, or none was found (set "quiet": true if that is normal)`

// What the common runners print. A script's output may have a package's name before each line.
var (
	someRan = text.Pattern(`\b[1-9]\d* (tests? )?(passed|passing|pass)\b|[#ℹ] pass +[1-9]|--- PASS|"Action":"pass".*"Test":|^Benchmark\S*\s+\d+\s|` +
		`\.\.\. ok$|^[sx]*\.[.sx]*$|Passed: +[1-9]|^> Task \S*:test(\w+UnitTest)?( UP-TO-DATE| FROM-CACHE)?$`)
	noneRan = text.Pattern(`\b0 (tests )?(passed|passing)\b|[#ℹ] pass +0|--- SKIP|"Action":"skip"|\[no test(s to run| files)\]|` +
		`^=* ?(\d+ (skipped|deselected|xfailed|warnings?),? )+in [\d.]+s|\bno tests ran in |\bTests:? +(\d+ (skipped|todo)|no tests)|` +
		`\bNo tests? (files |were )?(found|to run)|Tests are skipped\.|^> Task \S*:test (NO-SOURCE|SKIPPED)$`)
	// filesPassed is how Jest and Vitest count a file, though it has only tests to do.
	filesPassed = text.Pattern(`\bTest (Suites:|Files) `)
	// counted matches a total, the part of it that was skipped, or both: of unittest, Maven, RSpec and Minitest.
	counted = text.Pattern(`\bRan (?P<all>\d+) tests? in |\bOK \(skipped=(?P<skipped>\d+)|Tests run: (?P<all>\d+), .*Skipped: (?P<skipped>\d+)|` +
		`^(?P<all>\d+) examples?, 0 failures(, (?P<skipped>\d+) pending)?|^(?P<all>\d+) runs, .* (?P<skipped>\d+) skips`)

	// goPackage is all that `go test` says of a package, whether its tests passed or were skipped.
	goPackage = text.Pattern(`^ok\s+\S+\s+(?:\(cached\)|([\d.]+)s)(\s+coverage:[^\[]*)?$`)
	// onlyGoTest matches a command that can be run again with no other effect.
	onlyGoTest = text.Pattern(`^(((\w+=\S* )*go (-C \S+ )?(test|vet|build)\b[^;|&<>$` + "`" + `]*)(&& |$))+$`)
	goTest     = text.Pattern(`\bgo (-C \S+ )?test\b`)
)

// slowestSkipped is how many seconds a Go package may take to skip all its tests.
const slowestSkipped = 5

// testCount is what a check's output says of how many tests ran.
type testCount struct {
	some, none   bool
	all, skipped int
	// goOK is set by a Go package that passed, and goSlow by one that took too long to have done nothing.
	goOK, goSlow, goVerbose bool
}

func (t *testCount) read(line string) {
	line = strings.TrimSpace(ansi.Strip(line))
	t.some = t.some || someRan().MatchString(line) && !filesPassed().MatchString(line)
	t.none = t.none || noneRan().MatchString(line)
	t.goVerbose = t.goVerbose || strings.HasPrefix(line, "=== RUN")
	if match := goPackage().FindStringSubmatch(line); match != nil {
		seconds, _ := strconv.ParseFloat(match[1], 64) // none, if it is cached
		t.goOK, t.goSlow = true, t.goSlow || seconds > slowestSkipped
	}
	for i, group := range counted().FindStringSubmatch(line) {
		switch number, _ := strconv.Atoi(group); counted().SubexpNames()[i] {
		case "all":
			t.none, t.all = true, t.all+number
		case "skipped":
			t.skipped += number
		}
	}
}

// ranNothing reports whether a check that has passed is known to have run no test. Its error is the log's.
func ranNothing(ctx context.Context, c protocol.Check, dir string, shell workspace.Shell, logPath string) (bool, error) {
	var count testCount
	err := readLog(logPath, func(line string) {
		for shown := range strings.SplitSeq(line, "\r") {
			if !count.some {
				count.read(shown)
			}
		}
	})
	switch {
	case count.some, count.all > count.skipped:
		return false, err
	case count.goOK && !count.goVerbose:
		return !count.goSlow && onlyGoTest().MatchString(strings.TrimSpace(c.Run)) && goSkipsAll(ctx, c, dir, shell), err
	}
	return count.none, err
}

// goSkipsAll runs the tests again with -v, without which Go names no skipped test, until one passes.
func goSkipsAll(ctx context.Context, c protocol.Check, dir string, shell workspace.Shell) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	printed, log := io.Pipe()
	var reading sync.WaitGroup
	reading.Go(func() {
		_ = proc.Lines(printed, maxLineBytes, func(line []byte, _ bool) { // A pipe fails only by its end.
			if bytes.Contains(line, []byte("--- PASS")) {
				cancel()
			}
		})
	})
	verbose := protocol.Check{Run: goTest().ReplaceAllString(c.Run, "$0 -v"), TimeoutMin: c.TimeoutMin}
	problem, _, err := execute(ctx, verbose, dir, shell, log, maxLogBytes)
	_ = log.Close()
	reading.Wait()
	return problem == "" && err == nil && ctx.Err() == nil
}
