package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/workspace"
)

func (m *try) logName(what string) string { return fmt.Sprintf("merge-%d-%s.log", m.Try, what) }

func (m *try) logPath(what string) string {
	return filepath.Join(m.Run.Lane(m.Task).ChecksDir(), m.logName(what))
}

// setUpFailed ends a stage whose merged result could not be set up. The lane's work may be why.
func setUpFailed(err error) (protocol.MergeStep, error) {
	if errors.Is(err, errStale) {
		return protocol.MergeStep{}, err
	}
	return failed(err.Error()), nil
}

func (m *try) check(ctx context.Context, shell workspace.Shell) (step protocol.MergeStep, err error) {
	team := m.Team()
	hook := team.Hooks[m.task.Repo]
	if len(m.Checks) == 0 && hook == nil {
		return passed(), nil
	}
	if err := m.setUp(ctx, shell); err != nil {
		return setUpFailed(err)
	}
	step = passed()
	pass := check.Pass{Checks: m.Checks, Dir: m.scratch.Dir, Shell: shell, Log: m.logPath, Base: m.placeAt(m.Base, "", shell)}
	if hook != nil {
		merged := workspace.Copy{
			Of: m.scratch.Dir, Path: m.Run.CopyPath("hook"), Files: protocol.Snapshot{Head: m.Result},
			Options: workspace.RepoOptions(m.Run, team.Config),
		}
		pass.Commit = &check.Commit{Hook: *hook, Copy: merged, Setup: m.Workspaces.Setup(m.task, shell, m.logName("setup-hook")), Base: m.Base}
	}
	if step.Results, err = pass.Run(ctx); err != nil {
		return step, err
	}
	if names, evidence := rules.Failures(step.Results); len(names) > 0 {
		return failed(evidence), nil
	}
	for i := range step.Results {
		step.Results[i].Tail = "" // the log has it, and other machines may read the board
	}
	return step, nil
}

// prove looks for each new check to fail: with its planted fault, or else on the base commit.
func (m *try) prove(ctx context.Context, shell workspace.Shell) (protocol.MergeStep, error) {
	if err := m.setUp(ctx, shell); err != nil {
		return setUpFailed(err)
	}
	step := passed()
	for i, c := range m.Unproven {
		var fails bool
		var plantErr, baseErr error
		if c.Plant != "" {
			fails, plantErr = failsIn(ctx, m.placeAt(m.Result, c.Plant, shell), c.Check, shell, m.logPath(fmt.Sprint("plant-", i+1)))
		}
		if !fails {
			fails, baseErr = failsIn(ctx, m.placeAt(m.Base, "", shell), c.Check, shell, m.logPath(fmt.Sprint("unchanged-", i+1)))
		}
		if fails {
			step.Proven = append(step.Proven, c.Name)
		} else if err := cmp.Or(plantErr, baseErr); err != nil {
			// Otherwise the check would not count, and the task would merge without it.
			return step, fmt.Errorf("the check %q cannot be tried on work that should fail it: %w", c.Name, err)
		}
	}
	return step, nil
}

// errBadPlant is a planted fault that does not apply, and so proves nothing.
var errBadPlant = errors.New("the plant does not apply")

func failsIn(ctx context.Context, place check.Place, c protocol.Check, shell workspace.Shell, log string) (bool, error) {
	result, err := place.Run(ctx, c, shell, log)
	if errors.Is(err, errBadPlant) {
		return false, ctx.Err()
	}
	return err == nil && !result.Passed, err
}

// placeAt is a worktree of a commit beside the merged result, with a plant if there is one.
func (m *try) placeAt(commit, plant string, shell workspace.Shell) check.Place {
	return func(ctx context.Context) (string, func(), error) {
		scratch, err := m.checkOut(ctx, "proof", commit)
		if err != nil {
			return "", nil, err
		}
		discard := func() { _ = scratch.Discard(ctx) } // the next one replaces what is left
		if plant != "" && scratch.Plant(ctx, plant) != nil {
			return "", discard, errBadPlant
		}
		return scratch.Dir, discard, scratch.SetUp(ctx, m.Workspaces.Setup(m.task, shell, m.logName(fmt.Sprintf("setup-%.7s", commit))))
	}
}
