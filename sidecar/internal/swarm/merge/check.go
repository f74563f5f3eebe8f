package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/workspace"
)

func (m *stage) logName(what string) string { return fmt.Sprintf("merge-%d-%s.log", m.Try, what) }

func (m *stage) logPath(what string) string {
	return filepath.Join(m.Run.Lane(m.Task).ChecksDir(), m.logName(what))
}

func (m *stage) setup(log string) workspace.Setup {
	return m.Workspaces.Setup(m.task, m.shell, m.logName(log))
}

// checksOf is what a task must pass once merged.
func (m *stage) checksOf(task string) []protocol.Check {
	return slices.Concat(m.Team().Config.Checks, m.Added[task])
}

// onResult has the merged result judged in a worktree. If that cannot be set up, the lane's work may be why.
func (m *stage) onResult(ctx context.Context, judge func(dir string) (protocol.MergeStep, error)) (protocol.MergeStep, error) {
	if err := m.code.CollectResult(ctx, m.Result); err != nil {
		return protocol.MergeStep{}, err
	}
	scratch, release, err := m.worktrees.checkOut(ctx, m.into, m.Result)
	defer release()
	if err != nil {
		return protocol.MergeStep{}, fmt.Errorf("%w: %w", errStale, err)
	}
	if err := scratch.SetUp(ctx, m.setup("setup")); err != nil {
		return failed(err.Error()), nil
	}
	return judge(scratch.Dir)
}

func (m *stage) check(ctx context.Context) (protocol.MergeStep, error) {
	team := m.Team()
	hook := team.Hooks[m.task.Repo]
	if len(team.Config.Checks)+len(m.Added) == 0 && hook == nil {
		return passed(), nil
	}
	return m.onResult(ctx, func(dir string) (protocol.MergeStep, error) {
		pass := check.Pass{Checks: m.checksOf(m.Task), Dir: dir, Shell: m.shell, Log: m.logPath, Base: m.placeAt(m.Base, "")}
		if hook != nil {
			merged := workspace.Copy{
				Of: dir, Path: m.Run.Lane(m.Task).CopyPath("hook"), Files: protocol.Snapshot{Head: m.Result}, Once: true,
				Options: workspace.RepoOptions(m.Run, team.Config),
			}
			pass.Commit = &check.Commit{Hook: *hook, Copy: merged, Setup: m.setup("setup-hook"), Base: m.Base}
		}
		for _, pass := range append([]check.Pass{pass}, m.passesOfOthers(pass)...) {
			results, err := pass.Run(ctx)
			if names, evidence := rules.Failures(results); err != nil || len(names) > 0 {
				return failed(evidence), err
			}
		}
		return passed(), nil
	})
}

// passesOfOthers gives the lead's checks for the rest of a batch, each with its own task in the environment.
func (m *stage) passesOfOthers(last check.Pass) (all []check.Pass) {
	for _, task := range m.Tasks[:len(m.Tasks)-1] {
		shell := last.Shell
		shell.Env = append(slices.Clip(shell.Env), protocol.EnvTask+"="+task)
		log := func(what string) string { return m.logPath(task + "-" + what) }
		all = append(all, check.Pass{Checks: m.Added[task], Dir: last.Dir, Shell: shell, Log: log, Base: last.Base})
	}
	return all
}

// prove looks for each new check to fail: with its planted fault, or else on the base commit.
func (m *stage) prove(ctx context.Context) (protocol.MergeStep, error) {
	return m.onResult(ctx, func(string) (protocol.MergeStep, error) {
		step := passed()
		for i, c := range m.Unproven {
			fails, err := m.canFail(ctx, c, i+1)
			if err != nil {
				// Otherwise the check would not count, and the task would merge without it.
				return step, fmt.Errorf("the check %q cannot be tried on work that should fail it: %w", c.Name, err)
			} else if fails {
				step.Proven = append(step.Proven, c.Name)
			}
		}
		return step, nil
	})
}

func (m *stage) canFail(ctx context.Context, c protocol.TaskCheck, number int) (fails bool, err error) {
	var plantErr error
	if c.Plant != "" {
		fails, plantErr = m.failsIn(ctx, m.placeAt(m.Result, c.Plant), c.Check, fmt.Sprint("plant-", number))
	}
	if !fails {
		fails, err = m.failsIn(ctx, m.placeAt(m.Base, ""), c.Check, fmt.Sprint("unchanged-", number))
	}
	if fails {
		return true, nil
	}
	return false, cmp.Or(plantErr, err)
}

// errBadPlant is a planted fault that does not apply, and so proves nothing.
var errBadPlant = errors.New("the plant does not apply")

func (m *stage) failsIn(ctx context.Context, place check.Place, c protocol.Check, log string) (bool, error) {
	result, err := place.Run(ctx, c, m.shell, m.logPath(log))
	if errors.Is(err, errBadPlant) {
		return false, ctx.Err()
	}
	return err == nil && !result.Passed, err
}

// placeAt is a worktree of a commit beside the merged result, with a plant if there is one.
func (m *stage) placeAt(commit, plant string) check.Place {
	return func(ctx context.Context) (string, func(), error) {
		scratch, release, err := m.worktrees.checkOut(ctx, m.into, commit)
		if err != nil {
			return "", release, err
		}
		if plant != "" && scratch.Plant(ctx, plant) != nil {
			return "", release, errBadPlant
		}
		return scratch.Dir, release, scratch.SetUp(ctx, m.setup(fmt.Sprintf("setup-%.7s", commit)))
	}
}
