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

// examiner is all that one launch needs of the run, which goes on meanwhile.
type examiner struct {
	options  Options
	job      Job
	secrets  *secret.Known
	goal     prompt.Goal
	base     dated
	criteria []protocol.Criterion
}

// run fills in x.result, as far as it gets.
func (er examiner) run(ctx context.Context, x *exam) error {
	er.options.Run = er.options.Run.Exam()
	l, err := ledger.Open(er.options.Run)
	if err != nil {
		return err
	}
	l.Secrets = er.secrets
	recorded, job := x.result.Spent.CostUSD, er.job
	job.Workspace.Head = LeaveHead
	job.Budget = func(ownUSD float64) Budget {
		budget := x.spend(&x.examUSD, ownUSD-recorded)
		budget.OthersUSD -= recorded // both ledgers count the earlier launches
		return budget
	}
	launch := func(e *engine) (protocol.Outcome, error) { return er.launch(ctx, e, &x.result) }
	outcome, err := aside(ctx, l, er.options, job, launch)
	if errors.Is(err, ErrLostTurn) && x.result.Criteria == nil {
		outcome, err = aside(ctx, l, er.options, job, launch) // on another account, if this one has met its limit
	}
	x.result.Spent = l.State.Spent[protocol.Examiner]
	switch {
	case errors.Is(err, ErrLostTurn):
		if said := l.State.LastLoss().Message; said != "" {
			err = fmt.Errorf("%w: %s", err, said)
		}
	case err != nil:
	case outcome == protocol.OutcomeStopped:
		err = overBudget("the run's money or time has run out")
	case len(er.criteria) == 0:
		err = errors.New("it ended without calling criteria")
	}
	return errors.Join(err, l.Close())
}

func (er examiner) launch(ctx context.Context, e *engine, result *protocol.Exam) (protocol.Outcome, error) {
	e.lastBase = er.base
	settings := *er.job.Examiner
	// It is brief, so like the audit it takes no lease, and waits for none.
	if room := e.findRoom(ctx, protocol.Audit, settings); room.Successor != nil {
		settings = room.Moved
	} else if room.Own.Bar != "" {
		return "", fmt.Errorf("@%s has no capacity: %s", room.Own.Account, room.Own.Reason)
	}
	sources, err := e.sources(er.criteria, rules.Counts)
	if err != nil {
		return "", err
	}
	t := e.judge(protocol.Examiner, settings, Role{
		Name: protocol.RoleExaminer, Dir: er.job.Workspace.Dir, Files: er.base.files,
		Brief: e.prompts.ExamBrief(e.team, er.goal), Prompt: e.prompts.Exam(er.criteria, er.goal.Criteria, sources),
	})
	t.role.AddTools(t.criteriaTool(er.base.files, er.criteria, func(_ context.Context, given protocol.Exam) (string, error) {
		result.Criteria = given.Criteria
		if given.Questions != nil {
			result.Questions = given.Questions
		}
		return "The criteria are kept. If each proof did that for the right reason, you are done: end your turn. If not, call criteria again.", nil
	}))
	return t.run(ctx)
}
