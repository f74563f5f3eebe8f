package swarm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo/worktree"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
)

// merging is one try at the merge in hand. Every stage is safe to do again.
type merging struct {
	*host
	plan.Merge
	task   protocol.Task
	cancel context.CancelFunc
	// number is its Try, which the host may read at any time.
	number int

	into *worktree.Target
	port int
	// scratch holds the merged result, once ready is set.
	scratch *worktree.Scratch
	ready   bool
}

func (h *host) startMerge(merge *plan.Merge) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if merge == nil || h.merging != nil || merge.Stage == protocol.StageLand && h.pin.held.Load() {
		return
	}
	ctx, cancel := context.WithCancel(h.ctx)
	m := &merging{host: h, Merge: *merge, cancel: cancel, number: merge.Try}
	h.merging = m
	h.workers.Go(func() {
		defer cancel()
		m.carryOut(ctx)
		h.mu.Lock()
		h.merging = nil
		h.mu.Unlock()
		h.changed.send()
		h.removeMerged() // while the next merge goes on
	})
}

func (m *merging) carryOut(ctx context.Context) {
	m.task = read(m.host, func(s *plan.State) protocol.Task { return s.Task(m.Task).Task })
	port, release, err := m.ports.Take()
	if err != nil {
		m.must(err)
		return
	}
	defer release()
	m.port = port
	defer m.discard(ctx)
	err = m.withFolder(m.Task, func(l *ledger.Ledger) error {
		for m.current() && !m.halted() {
			step, err := m.stage(ctx, l)
			if ctx.Err() != nil || err != nil {
				return err
			}
			m.warnOf(ctx, m.shareThread(ctx, m.Task, m.Project.Lane(m.Task)))
			m.report(step)
		}
		return nil
	})
	if errors.Is(err, errPinned) {
		m.feed.Emit(protocol.Event{Type: protocol.EventNote, Text: m.Task + ": lands once the lead's packet is accepted"})
	} else if err != nil && ctx.Err() == nil && !m.halted() {
		m.report(protocol.MergeStep{Outcome: protocol.StageStuck, Text: err.Error()})
	}
}

func (m *merging) report(step protocol.MergeStep) {
	step.Try, step.Stage = m.Try, m.Stage
	m.actForLead(protocol.Act{MergeStep: &step})
}

// current reports whether this try is still the one in hand, and moves on to its stage.
func (m *merging) current() bool {
	now := m.work().Merge
	if now == nil || now.Try != m.Try {
		return false
	}
	m.Merge = *now
	return true
}

func (m *merging) stage(ctx context.Context, l *ledger.Ledger) (step protocol.MergeStep, err error) {
	if m.into, err = m.target(ctx, m.task.Repo); err != nil {
		return step, err
	}
	err = m.inStep(m.Task, m.variables(), func(env []string) error {
		switch m.Stage {
		case protocol.StageBuild:
			step, err = m.build(ctx)
		case protocol.StageProve:
			step, err = m.prove(ctx, env)
		case protocol.StageChecks:
			step, err = m.check(ctx, env)
		case protocol.StageReview, protocol.StageSecondReview:
			step, err = m.review(ctx, l, env)
		case protocol.StageLand:
			step, err = m.land(ctx)
		}
		return err
	})
	if errors.Is(err, errStale) {
		return protocol.MergeStep{Outcome: protocol.StageStale}, nil
	}
	return step, err
}

func (m *merging) variables() map[string]string {
	return map[string]string{protocol.EnvRunDir: m.Project.Dir, protocol.EnvTask: m.Task, protocol.EnvPort: strconv.Itoa(m.port)}
}

func passed() protocol.MergeStep { return protocol.MergeStep{Outcome: protocol.StagePassed} }

func failed(evidence string) protocol.MergeStep {
	return protocol.MergeStep{Outcome: protocol.StageFailed, Text: evidence}
}

// checkOut replaces one of the merge queue's own worktrees.
func (m *merging) checkOut(ctx context.Context, purpose, commit string) (*worktree.Scratch, error) {
	scratch, err := m.into.Scratch(ctx, m.Project.ScratchPath(purpose), commit)
	return &scratch, err
}

// reuse is checkOut for a build. Cleaning the last merge's worktree writes only the files that differ.
func (m *merging) reuse(ctx context.Context, commit string) (*worktree.Scratch, error) {
	spare := m.spare
	if m.spare = nil; spare != nil {
		if spare.Of(m.into) && spare.Reset(ctx, commit) == nil {
			return spare, nil
		}
		_ = spare.Discard(ctx) // it is replaced
	}
	return m.checkOut(ctx, "merge", commit)
}

// discard removes the merged result, unless it came as far as landing and another merge is waiting.
func (m *merging) discard(ctx context.Context) {
	left := cmp.Or(m.scratch, m.spare)
	if m.spare = nil; m.Stage == protocol.StageLand && m.ctx.Err() == nil && !m.halted() && m.work().Merge != nil {
		m.spare = left
	} else if left != nil {
		_ = left.Discard(ctx) // the next merge replaces what is left
	}
}

func (m *merging) build(ctx context.Context) (step protocol.MergeStep, err error) {
	if err := m.collect(ctx); err != nil {
		return step, err
	}
	if landed, err := m.into.Has(ctx, m.Commit); err != nil || landed {
		return protocol.MergeStep{Outcome: protocol.StageLanded}, err
	}
	step = passed()
	if step.Base, err = m.base(ctx, m.into); err != nil {
		return step, err
	}
	if m.scratch, err = m.reuse(ctx, step.Base); err != nil {
		return step, err
	}
	step.Result, err = m.scratch.Merge(ctx, m.Commit, fmt.Sprintf("Merge %s: %s", m.Task, words.Line(m.task.Brief)))
	if conflict, ok := errors.AsType[*worktree.ConflictError](err); ok {
		return failed(indent(conflict.Evidence)), nil
	} else if err != nil {
		return step, err
	}
	step.Paths, err = m.into.ChangedPaths(ctx, step.Base, step.Result)
	return step, err
}

// errStale has a merge built again.
var errStale = errors.New("the merged result is gone")

// setUp has the merged result ready to run checks in, whichever stage a restart begins at.
func (m *merging) setUp(ctx context.Context, env []string) (err error) {
	if m.scratch == nil {
		if m.scratch, err = m.checkOut(ctx, "merge", m.Result); err != nil {
			return errStale
		}
	}
	if !m.ready {
		err = m.scratch.SetUp(ctx, m.setup(m.task, env, m.logName("setup")))
		m.ready = err == nil
	}
	return err
}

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
			evidence = append(evidence, fmt.Sprintf("%s: %s. Full log: %s\n\n%s", result.Name, result.Problem, result.Log, indent(result.Tail)))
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

func (m *merging) land(ctx context.Context) (protocol.MergeStep, error) {
	if m.team().Config.MergeVia == protocol.MergePR {
		return m.openPull(ctx)
	}
	err := m.pin.move(func() error { return m.landEverywhere(ctx) })
	if errors.Is(err, worktree.ErrTargetMoved) {
		err = errStale
	}
	return passed(), err
}

// indent makes a block that stays code whatever the text holds.
func indent(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ")
}
