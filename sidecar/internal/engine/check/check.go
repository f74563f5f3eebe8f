// Package check runs the user's checks. It reports evidence; what follows from
// it is for the rules to say.
package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// notFound matches output that is nothing but the shell's word that a program
// is missing. A pipeline exits 0 after that.
var notFound = text.Pattern(`^/bin/sh: (?:line )?(?:\d+: )?(.+?): (?:command )?not found$`)

// maxLogBytes keeps a test that prints in a loop from filling the disk before its timeout.
const maxLogBytes = 100 << 20

const maxLineBytes = 1 << 20

const timeoutHint = ` (its "timeoutMin")`

// Run runs c in dir and keeps all of its output in logPath. A check that cannot
// run has failed; the error is only ever ctx's, or the log's.
func Run(ctx context.Context, c protocol.Check, dir string, shell workspace.Shell, logPath string) (protocol.CheckResult, error) {
	ifNoTest := ranNoTest
	if c.Quiet || c.Metric.Pattern != "" {
		ifNoTest = ""
	}
	return runWith(ctx, c, ifNoTest, dir, inCI(shell), logPath)
}

// inCI keeps test runners from watching for changes and never ending. The user's own value comes last, and so counts.
func inCI(shell workspace.Shell) workspace.Shell {
	shell.Env = append([]string{"CI=true"}, shell.Env...)
	return shell
}

// runWith gives a command that runs no test the problem ifNoTest. With none, it may pass.
func runWith(ctx context.Context, c protocol.Check, ifNoTest, dir string, shell workspace.Shell, logPath string) (protocol.CheckResult, error) {
	result := protocol.CheckResult{Name: c.Name, Log: logPath}
	if err := ctx.Err(); err != nil {
		return result, err
	}
	log, err := createLog(logPath)
	if err == nil {
		began, refused := time.Now(), watchRefusals(&shell, dir)
		result.Problem, result.Tail, err = execute(ctx, c, dir, shell, log, maxLogBytes)
		result.Seconds = time.Since(began).Seconds()
		if err = errors.Join(err, log.Close()); result.Problem != "" && shell.Confined() {
			result.Problem += refused.explain(ctx, logPath)
		}
	}
	if err == nil && result.Problem == "" && c.Metric.Pattern != "" {
		result.Figure, result.Problem, err = readFigure(c.Metric, logPath)
	}
	if err == nil && result.Problem == "" && ifNoTest != "" {
		var untested bool
		if untested, err = ranNothing(ctx, c, dir, shell, logPath); untested {
			result.Problem = ifNoTest
		}
	}
	if err != nil {
		return result, fmt.Errorf("keep the log of check %q: %w", c.Name, err)
	}
	result.Passed = result.Problem == "" && ctx.Err() == nil
	return result, ctx.Err()
}

func createLog(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

// readLog gives each line of a log, cut if it is very long.
func readLog(path string, each func(line string)) error {
	log, err := os.Open(path)
	if err != nil {
		return err
	}
	defer log.Close()
	return proc.Lines(log, maxLineBytes, func(line []byte, _ bool) { each(string(line)) })
}

// execute returns no problem for a pass. Its error is the log's.
func execute(ctx context.Context, c protocol.Check, dir string, shell workspace.Shell, log io.Writer, maxBytes int64) (problem, tail string, err error) {
	if strings.TrimSpace(c.Run) == "" {
		return `has no command: set "run"`, "", nil
	}
	// (?m) lets ^ and $ match at each line, as they do in grep.
	expect, err := regexp.Compile("(?m)" + c.Expect)
	if err != nil {
		return fmt.Sprintf(`has an "expect" that is not a regular expression: %q`, err), "", nil
	}
	child, err := shell.Start(ctx, c.Run, dir)
	if err != nil {
		return fmt.Sprintf("could not start: %v", err), "", nil
	}
	defer child.Close()
	_ = child.Stdin.Close()

	minutes := c.TimeoutMin
	if minutes <= 0 {
		minutes = protocol.DefaultCheckTimeoutMin
	}
	const longest = float64(1 << 62) // Any more would overflow a Duration.
	ctx, cancel := alarm.WithAwakeTimeout(ctx, time.Duration(min(minutes*float64(time.Minute), longest)), context.DeadlineExceeded)
	defer cancel()
	stop := context.AfterFunc(ctx, child.End)

	printed := &io.LimitedReader{R: child.Stdout, N: maxBytes + 1}
	out, err := readOutput(io.TeeReader(printed, log), expect, shell.Secrets)
	if ended := !stop(); ended {
		return "did not finish in " + strconv.FormatFloat(minutes, 'f', -1, 64) + " min" + timeoutHint, out.tail, err
	}
	if printed.N == 0 {
		return "printed over " + words.Size(maxBytes) + " and was ended; if that is normal, have it print less", out.tail, err
	}
	return judge(c, child.ExitCode(), out), out.tail, err
}

func judge(c protocol.Check, exitCode int, out output) (problem string) {
	// What sh and cmd.exe exit with when they find no such program.
	const shNotFound, cmdNotFound = 127, 9009
	switch missing := notFound().FindStringSubmatch(out.tail); {
	case missing != nil:
		return fmt.Sprintf("could not run: %q was not found", missing[1])
	case exitCode == shNotFound || exitCode == cmdNotFound:
		return fmt.Sprintf("could not run: a program was not found (exit code %d)", exitCode)
	case exitCode != 0:
		return fmt.Sprintf("exited with code %d", exitCode)
	case out.blank && !c.Quiet:
		return `printed nothing, so it may have checked nothing (set "quiet": true if that is normal)`
	case !out.matched:
		return fmt.Sprintf(`exited 0, but its output does not match "expect" (%#q), so it may have checked nothing`, c.Expect)
	}
	return ""
}
