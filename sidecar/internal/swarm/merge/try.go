package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/swarm/acts"
	"autodev/sidecar/internal/swarm/host"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// try is one try at a merge. Every stage is safe to do again.
type try struct {
	*Queue
	plan.Merge
	task protocol.Task
	into *workspace.Target
	port int
	// began is before anything was built in scratch.
	began time.Time
	// scratch holds the merged result, once ready is set.
	scratch *workspace.Scratch
	ready   bool
}

func (m *try) carryOut(ctx context.Context) {
	m.task = acts.Read(m.Log, func(s *plan.State) protocol.Task { return s.Task(m.Task).Task })
	port, release, err := m.Workspaces.Ports.Take()
	if err != nil {
		m.Must(err)
		return
	}
	defer release()
	m.port, m.began = port, time.Now()
	defer m.discard(ctx)
	err = m.Workspaces.WithLogs(m.Task, func(l *ledger.Ledger) error {
		for m.current() && !m.Limits.Halted() {
			step, err := m.stage(ctx, l)
			m.Must(m.Run.Project.CheckInPlace()) // that is no fault of the task's
			if ctx.Err() != nil || err != nil {
				return err
			}
			m.fleet.ShareThread(ctx, m.Task, m.Run.Lane(m.Task))
			m.report(step)
		}
		return nil
	})
	if errors.Is(err, host.ErrFrozen) {
		m.Note("%s: lands once the lead's packet is accepted", m.Task)
	} else if err != nil && ctx.Err() == nil && !m.Limits.Halted() {
		m.report(protocol.MergeStep{Outcome: protocol.StageStuck, Text: err.Error()})
	}
}

func (m *try) report(step protocol.MergeStep) {
	step.Try, step.Stage = m.Try, m.Stage
	m.ActForLead(protocol.Act{MergeStep: &step})
}

// current reports whether this try is still the one in hand, and moves on to its stage.
func (m *try) current() bool {
	now := m.Work().Merge
	if now == nil || now.Try != m.Try {
		return false
	}
	m.Merge = *now
	return true
}

func (m *try) stage(ctx context.Context, l *ledger.Ledger) (step protocol.MergeStep, err error) {
	if m.into, err = m.Workspaces.Target(ctx, m.task.Repo); err != nil {
		return step, err
	}
	err = m.Workspaces.InStep(m.task, m.port, func(shell workspace.Shell) error {
		switch m.Stage {
		case protocol.StageBuild:
			step, err = m.build(ctx)
		case protocol.StageProve:
			step, err = m.prove(ctx, shell)
		case protocol.StageChecks:
			step, err = m.check(ctx, shell)
		case protocol.StageReview, protocol.StageSecondReview:
			step, err = m.review(ctx, l, shell)
		case protocol.StageLand:
			step, err = m.land(ctx)
		}
		return err
	})
	if errors.Is(err, errStale) {
		return protocol.MergeStep{Outcome: protocol.StageStale, Text: err.Error()}, nil
	}
	return step, err
}

func passed() protocol.MergeStep { return protocol.MergeStep{Outcome: protocol.StagePassed} }

func failed(evidence string) protocol.MergeStep {
	return protocol.MergeStep{Outcome: protocol.StageFailed, Text: evidence}
}

// checkOut replaces one of the merge queue's own worktrees.
func (m *try) checkOut(ctx context.Context, purpose, commit string) (*workspace.Scratch, error) {
	scratch, err := m.into.Scratch(ctx, m.Run.ScratchPath(purpose), commit)
	return &scratch, err
}

// reuse is checkOut for a build. Cleaning the last merge's worktree writes only the files that differ.
func (m *try) reuse(ctx context.Context, commit string) (*workspace.Scratch, error) {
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
func (m *try) discard(ctx context.Context) {
	left := cmp.Or(m.scratch, m.spare)
	if m.spare = nil; m.Stage == protocol.StageLand && m.Ctx.Err() == nil && !m.Limits.Halted() && m.Work().Merge != nil {
		m.spare = left
	} else if left != nil {
		_ = left.Discard(ctx) // the next merge replaces what is left
	}
}

func (m *try) build(ctx context.Context) (step protocol.MergeStep, err error) {
	if err := m.fleet.Code(m.task, m.into).Collect(ctx, m.Commit); err != nil {
		return step, err
	}
	if landed, err := m.into.Has(ctx, m.Commit); err != nil || landed {
		return protocol.MergeStep{Outcome: protocol.StageLanded}, err
	}
	step = passed()
	if step.Base, err = m.Workspaces.Base(ctx, m.into); err != nil {
		return step, err
	}
	err = m.Screen().Check(ctx, workspace.Commits{Git: m.into.Git(), Base: step.Base, Tips: []string{m.Commit}})
	if refusal, ok := errors.AsType[*workspace.CredentialError](err); ok {
		return failed(words.Indent(refusal.Error())), nil
	} else if err != nil {
		return step, err
	}
	if m.scratch, err = m.reuse(ctx, step.Base); err != nil {
		return step, err
	}
	step.Result, err = m.scratch.Merge(ctx, m.Commit, fmt.Sprintf("Merge %s: %s", m.Task, words.Line(m.task.Brief)))
	if conflict, ok := errors.AsType[*workspace.ConflictError](err); ok {
		return failed(words.Indent(conflict.Evidence)), nil
	} else if err != nil {
		return step, err
	}
	step.Paths, err = m.into.ChangedPaths(ctx, step.Base, step.Result)
	return step, err
}

// errStale has a merge built again. It is joined to its cause.
var errStale = errors.New("the merged result cannot be used")

// setUp has the merged result ready to run checks in, whichever stage a restart begins at.
func (m *try) setUp(ctx context.Context, shell workspace.Shell) (err error) {
	if m.scratch == nil {
		if m.scratch, err = m.checkOut(ctx, "merge", m.Result); err != nil {
			return fmt.Errorf("%w: %w", errStale, err)
		}
	}
	if !m.ready {
		err = m.scratch.SetUp(ctx, m.Workspaces.Setup(m.task, shell, m.logName("setup")))
		m.ready = err == nil
	}
	return err
}

func (m *try) land(ctx context.Context) (protocol.MergeStep, error) {
	if m.Team().Config.MergeVia == protocol.MergePR {
		return m.openPull(ctx)
	}
	err := m.Workspaces.Freeze.Move(func() error { return m.fleet.Code(m.task, m.into).Land(ctx, m.Result) })
	if errors.Is(err, workspace.ErrTargetMoved) {
		err = fmt.Errorf("%w: %w", errStale, err)
	}
	return passed(), err
}
