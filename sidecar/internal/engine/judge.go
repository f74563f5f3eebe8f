package engine

import (
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

// ErrNoVerdict means that a reviewer ended without giving one.
var ErrNoVerdict = errors.New("the reviewer gave no verdict")

// ErrLostTurn means that a reviewer's provider lost its turn, in a way that time or another account may mend.
var ErrLostTurn = errors.New("the reviewer's provider did not see its turn through")

type verdictArgs struct {
	Accept bool   `json:"accept" jsonschema:"True only if the goal is wholly met."`
	Text   string `json:"text" jsonschema:"What you verified; or each gap, where it is, and what would close it."`

	Criteria  []protocol.Judgement     `json:"criteria,omitzero" jsonschema:"Your word on each criterion that no proof settles. Leave out met if it can be neither run nor judged here."`
	Justified []protocol.Justification `json:"justified,omitzero" jsonschema:"For each changed test, fixture or check setting that the goal calls for: its path, and why."`
}

// judge is the turn of a fresh, read-only session, which ends with its verdict.
// admit makes the verdict a post.
func (e *engine) judge(settings protocol.Participant, role Role, admit func(context.Context, *turn, verdictArgs) (protocol.Post, error)) *turn {
	settings.Writes = false
	t := e.newTurn(protocol.Audit, protocol.RoleAudit, settings)
	t.why, t.role = string(role.Name), role
	verdict := inTurn(t, func(ctx context.Context, args verdictArgs) (string, error) {
		post, err := admit(ctx, t, args)
		if err == nil {
			_, err = t.conclude(post)
		}
		return fmt.Sprintf("Your verdict is recorded. The %s is over; do nothing more.", role.Name), err
	})
	t.role.AddTools(tools.Define("verdict", "Give your verdict on the work. This ends the audit, so call it once, last.", verdict))
	return t
}

// audit has the open claim judged.
func (e *engine) audit(ctx context.Context, auditor protocol.Participant) error {
	evidence, err := e.evidence(ctx)
	if err != nil {
		return err
	}
	role := Role{Name: protocol.RoleAudit, Brief: e.prompts.AuditBrief(e.team), Prompt: e.prompts.Audit(evidence), Dir: e.job.Workspace.Dir}
	t := e.judge(auditor, role, admitAudit)
	t.role = e.driver.Role(Turn{turn: t, Team: e.team, Self: auditor}, t.role)
	outcome, err := t.run(ctx)
	if err == nil && outcome == protocol.OutcomeSilent {
		_, err = e.ledger.Post(e.state.NoVerdict(auditor.Name))
	}
	return err
}

func admitAudit(ctx context.Context, t *turn, args verdictArgs) (protocol.Post, error) {
	post, err := t.state.AdmitVerdict(args.Accept, args.Text)
	if err == nil {
		err = t.must(t.measure(ctx, &post)) // The checks may have changed files since the last checkpoint.
	}
	return post, err
}

func admitReview(_ context.Context, t *turn, args verdictArgs) (protocol.Post, error) {
	return t.state.AdmitReview(args.Accept, args.Text)
}

// Review has a job's workspace judged while its run takes no steps. The verdict goes on the run's thread.
func Review(ctx context.Context, l *ledger.Ledger, options Options, job Job, reviewer protocol.Participant, role Role) (verdict protocol.Post, err error) {
	e := newEngine(l, options)
	defer e.closeRepo()
	if err := l.CloseLostStep(); err != nil {
		return verdict, err
	}
	if err := e.load(ctx, job); err != nil {
		return verdict, err
	}
	if stop, over := e.withinBudget(rules.RunAudit{}).(rules.Stop); over {
		return verdict, errors.New(stop.Reason)
	}
	goal, err := e.goal()
	if err != nil {
		return verdict, err
	}
	role.Brief += e.prompts.Goal(goal)
	if e.stepMark, err = ledger.BeginStep(e.Run); err != nil {
		return verdict, err
	}
	outcome, err := e.judge(reviewer, role, admitReview).run(ctx)
	job.Budget(e.state.OwnCostUSD()) // so that the other threads know what it cost
	switch err = errors.Join(err, ledger.FinishStep(e.Run), ctx.Err()); {
	case err != nil:
		return verdict, err
	case outcome == protocol.OutcomeFailed:
		return verdict, ErrLostTurn
	case outcome != protocol.OutcomePosted:
		return verdict, ErrNoVerdict
	}
	posts, err := ledger.PostsAt(e.Run, e.state.Seq)
	if err != nil {
		return verdict, err
	}
	return posts[0], nil
}
