package swarm

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/words"
)

func (m *merging) logName(what string) string { return fmt.Sprintf("merge-%d-%s.log", m.Try, what) }

func (m *merging) runCheck(ctx context.Context, c protocol.Check, dir string, env []string, log string) (protocol.CheckResult, error) {
	return check.Run(ctx, c, dir, env, filepath.Join(m.Project.Lane(m.Task).ChecksDir(), m.logName(log)))
}

func (m *merging) check(ctx context.Context, env []string) (protocol.MergeStep, error) {
	if len(m.Checks) == 0 {
		return passed(), nil
	}
	if err := m.setUp(ctx, env); errors.Is(err, errStale) {
		return protocol.MergeStep{}, err
	} else if err != nil {
		return failed(err.Error()), nil
	}
	step := passed()
	var evidence []string
	for i, c := range m.Checks {
		result, err := m.runCheck(ctx, c, m.scratch.Dir, env, strconv.Itoa(i+1))
		if err == nil && result.Figure != nil {
			var base protocol.CheckResult
			base, _, err = m.runOn(ctx, env, protocol.TaskCheck{Check: c}, m.Base, fmt.Sprintf("metric-%d", i+1))
			result = check.Compare(c.Metric, result, base.Figure)
		}
		if err != nil {
			return protocol.MergeStep{}, err
		}
		if !result.Passed {
			evidence = append(evidence, fmt.Sprintf("%s: %s. Full log: %s\n\n%s", result.Name, result.Problem, result.Log, words.Indent(result.Tail)))
		}
		result.Tail = "" // the log has it, and other machines may read the board
		step.Results = append(step.Results, result)
	}
	if len(evidence) > 0 {
		return failed(strings.Join(evidence, "\n\n")), nil
	}
	return step, nil
}

// prove looks for each new check to fail: with its planted fault, or else on the base commit.
func (m *merging) prove(ctx context.Context, env []string) (protocol.MergeStep, error) {
	step := passed()
	for i, c := range m.Unproven {
		fails, err := false, error(nil)
		if c.Plant != "" {
			fails, err = m.failsOn(ctx, env, c, m.Result, fmt.Sprintf("plant-%d", i+1))
		}
		if c.Plant = ""; !fails && err == nil {
			fails, err = m.failsOn(ctx, env, c, m.Base, fmt.Sprintf("base-%d", i+1))
		}
		if err != nil {
			return step, err
		}
		if fails {
			step.Proven = append(step.Proven, c.Name)
		}
	}
	return step, nil
}

func (m *merging) failsOn(ctx context.Context, env []string, c protocol.TaskCheck, commit, log string) (bool, error) {
	result, ran, err := m.runOn(ctx, env, c, commit, log)
	return ran && !result.Passed, err
}

// runOn runs a check on another commit than the merged result, with its plant if it has one.
func (m *merging) runOn(ctx context.Context, env []string, c protocol.TaskCheck, commit, log string) (result protocol.CheckResult, ran bool, err error) {
	scratch, err := m.checkOut(ctx, "proof", commit)
	if err != nil {
		return result, false, errStale
	}
	defer func() { _ = scratch.Discard(ctx) }()
	// A patch that does not apply, or a set-up that fails, says nothing of the check.
	if c.Plant != "" && scratch.Plant(ctx, c.Plant) != nil || scratch.SetUp(ctx, m.setup(m.task, env, m.logName("setup-"+log))) != nil {
		return result, false, ctx.Err()
	}
	result, err = m.runCheck(ctx, c.Check, scratch.Dir, env, log)
	return result, true, err
}
