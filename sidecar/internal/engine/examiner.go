package engine

import (
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/secret"
)

// exam is a launch of the examiner. It works beside the run's own steps, in an engine and a ledger of its own.
type exam struct {
	// These are all that it needs of the run, which goes on meanwhile.
	options  Options
	job      Job
	secrets  *secret.Known
	goal     prompt.Goal
	base     dated
	criteria []protocol.Criterion

	cancel context.CancelFunc
	// ended is closed once result is set.
	ended  chan struct{}
	result protocol.Exam
}

// run fills in x.result, as far as it gets.
func (x *exam) run(ctx context.Context) error {
	x.options.Run = x.options.Run.Exam()
	l, err := ledger.Open(x.options.Run)
	if err != nil {
		return err
	}
	l.Secrets = x.secrets
	launch := func(e *engine) (protocol.Outcome, error) { return x.launch(ctx, e) }
	outcome, err := aside(ctx, l, x.options, x.job, launch)
	if errors.Is(err, ErrLostTurn) && x.result.Criteria == nil {
		outcome, err = aside(ctx, l, x.options, x.job, launch) // on another account, if this one has met its limit
	}
	x.result.Spent = l.State.Spent[protocol.Examiner]
	switch {
	case errors.Is(err, ErrLostTurn):
		if said := l.State.LastLoss().Message; said != "" {
			err = fmt.Errorf("%w: %s", err, said)
		}
	case err != nil:
	case outcome == protocol.OutcomeStopped:
		err = overrun{"the run's money or time has run out", outcome}
	case len(x.criteria) == 0:
		err = errors.New("it ended without calling criteria")
	}
	return errors.Join(err, l.Close())
}

func (x *exam) launch(ctx context.Context, e *engine) (protocol.Outcome, error) {
	e.lastBase = x.base
	settings := *x.job.Examiner
	// It is brief, so like the audit it takes no lease, and waits for none.
	if room := e.findRoom(ctx, protocol.Audit, settings); room.Successor != nil {
		settings = room.Moved
	} else if room.Own.Bar != "" {
		return "", fmt.Errorf("@%s has no capacity: %s", room.Own.Account, room.Own.Reason)
	}
	sources, err := e.sources(x.criteria, rules.Counts)
	if err != nil {
		return "", err
	}
	t := e.judge(protocol.Examiner, settings, Role{
		Name: protocol.RoleExaminer, Dir: x.job.Workspace.Dir, Files: x.base.files,
		Brief: e.prompts.ExamBrief(e.team, x.goal), Prompt: e.prompts.Exam(x.criteria, x.goal.Criteria, sources),
	})
	t.role.AddTools(t.criteriaTool(x.base.files, x.criteria, func(_ context.Context, given protocol.Exam) (string, error) {
		x.result.Criteria = given.Criteria
		if given.Questions != nil {
			x.result.Questions = given.Questions
		}
		return "The criteria are kept. If each proof did that for the right reason, you are done: end your turn. If not, call criteria again.", nil
	}))
	return t.run(ctx)
}
