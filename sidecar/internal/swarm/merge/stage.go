package merge

import (
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/swarm/fleet"
	"autodev/sidecar/internal/swarm/host"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// stage is one stage of a merge, as it is carried out. It is safe to do again.
type stage struct {
	*Queue
	plan.Merge
	cancel context.CancelFunc
	task   protocol.Task
	into   *workspace.Target
	code   *fleet.Code

	// inStep sets these.
	desk  host.Desk
	shell workspace.Shell
}

// errStale has a merge built again. It is joined to its cause.
var errStale = errors.New("the merged result cannot be used")

func (m *stage) carryOut(ctx context.Context) {
	// The scheduler may have read the plan just before this very stage was reported.
	if !m.Plan().InHand(m.Merge) {
		return
	}
	m.task = m.Plan().Task(m.Task).Task
	step, err := m.do(ctx)
	m.Must(m.Run.Project.CheckInPlace()) // that is no fault of the task's
	switch {
	case ctx.Err() != nil:
	case err == nil:
		m.report(step)
	case errors.Is(err, errStale):
		m.report(protocol.MergeStep{Outcome: protocol.StageStale, Text: err.Error()})
	case errors.Is(err, host.ErrFrozen): // it begins again after the thaw
	case !m.Limits.Halted():
		m.report(protocol.MergeStep{Outcome: protocol.StageStuck, Text: err.Error()})
	}
}

func (m *stage) report(step protocol.MergeStep) {
	step.Try, step.Stage = m.Try, m.Stage
	if m.OwnEpoch() == 0 {
		m.Act(protocol.Act{From: protocol.System, MergeStep: &step})
		return
	}
	m.ActForLead(protocol.Act{MergeStep: &step})
}

func (m *stage) do(ctx context.Context) (step protocol.MergeStep, err error) {
	if m.into, err = m.Workspaces.Target(ctx, m.task.Repo); err != nil {
		return step, err
	}
	m.code = m.fleet.Code(m.task, m.into)
	switch m.Stage {
	case protocol.StageBuild:
		return m.build(ctx)
	case protocol.StageProve:
		return m.inStep(ctx, m.prove)
	case protocol.StageStack:
		return m.stack(ctx)
	case protocol.StageChecks:
		return m.inStep(ctx, m.check)
	case protocol.StageLand:
		return m.land(ctx)
	}
	defer m.fleet.ShareThread(ctx, m.Task, m.Run.Lane(m.Task))
	return m.inStep(ctx, m.review)
}

// inStep is for a stage that runs the team's code, or an agent. What it starts is found again after a crash.
func (m *stage) inStep(ctx context.Context, do func(context.Context) (protocol.MergeStep, error)) (step protocol.MergeStep, err error) {
	err = m.Workspaces.AtDesk(m.task, func(desk host.Desk) error {
		return desk.InStep(func(shell workspace.Shell) (err error) {
			m.desk, m.shell = desk, shell
			step, err = do(ctx)
			return err
		})
	})
	return step, err
}

func passed() protocol.MergeStep { return protocol.MergeStep{Outcome: protocol.StagePassed} }

func failed(evidence string) protocol.MergeStep {
	return protocol.MergeStep{Outcome: protocol.StageFailed, Text: evidence}
}

func stuck(class protocol.Class, format string, args ...any) *protocol.MergeStep {
	return &protocol.MergeStep{Outcome: protocol.StageStuck, Class: class, Text: fmt.Sprintf(format, args...)}
}

func (m *stage) build(ctx context.Context) (step protocol.MergeStep, err error) {
	if err := m.code.Collect(ctx, m.Commit); err != nil {
		return step, err
	}
	if landed, err := m.into.Has(ctx, m.Commit); err != nil || landed {
		return protocol.MergeStep{Outcome: protocol.StageLanded}, err
	}
	base, err := m.Workspaces.Base(ctx, m.into)
	if err != nil {
		return step, err
	}
	err = m.Screen().Check(ctx, workspace.Commits{Git: m.into.Git(), Base: base, Tips: []string{m.Commit}})
	if refusal, ok := errors.AsType[*workspace.CredentialError](err); ok {
		return failed(words.Indent(refusal.Error())), nil
	} else if err != nil {
		return step, err
	}
	if step, err = m.mergeWith(ctx, base); step.Result != "" {
		step.Paths, err = m.into.ChangedPaths(ctx, base, step.Result)
	}
	return step, err
}

func (m *stage) stack(ctx context.Context) (step protocol.MergeStep, err error) {
	base := m.Onto
	if base == "" {
		if base, err = m.Workspaces.Base(ctx, m.into); err != nil {
			return step, err
		}
	}
	if base == m.Base { // nothing has come between since its review
		step = protocol.MergeStep{Outcome: protocol.StagePassed, Base: base, Result: m.Result}
	} else {
		step, err = m.mergeWith(ctx, base)
	}
	if step.Result != "" {
		m.code.ShareResult(ctx, step.Result)
	}
	return step, err
}

func (m *stage) mergeWith(ctx context.Context, base string) (protocol.MergeStep, error) {
	result, err := m.into.Merge(ctx, base, m.Commit, m.Run.Lane(m.Task).ScratchPath("conflict"), fmt.Sprintf("Merge %s: %s", m.Task, words.Line(m.task.Brief)))
	if conflict, ok := errors.AsType[*workspace.ConflictError](err); ok {
		return failed(words.Indent(conflict.Evidence)), nil
	} else if err != nil {
		return protocol.MergeStep{}, err
	}
	return protocol.MergeStep{Outcome: protocol.StagePassed, Base: base, Result: result}, nil
}

func (m *stage) land(ctx context.Context) (protocol.MergeStep, error) {
	if m.Team().Config.MergeVia == protocol.MergePR {
		return m.openPull(ctx)
	}
	err := m.Workspaces.Freeze.Move(func() error { return m.code.Land(ctx, m.Result) })
	if errors.Is(err, workspace.ErrTargetMoved) {
		err = fmt.Errorf("%w: %w", errStale, err)
	}
	return passed(), err
}
