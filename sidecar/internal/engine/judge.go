package engine

import (
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

// ErrLostTurn means that a judge's provider lost its turn, in a way that time or another account may mend.
var ErrLostTurn = errors.New("its provider did not see its turn through")

// overBudget is why a limit of the user's keeps a judge from starting.
type overBudget string

func (o overBudget) Error() string { return string(o) }

type verdictArgs struct {
	Accept    bool                     `json:"accept" jsonschema:"True only if all that you were asked to judge is done, but for criteria that can be neither run nor judged here."`
	Text      string                   `json:"text" jsonschema:"What you verified; or each gap, where it is, and what would close it."`
	Criteria  []protocol.Judgement     `json:"criteria,omitzero" jsonschema:"Your word on each criterion that no proof settles. Leave out met if it can be neither run nor judged here."`
	Justified []protocol.Justification `json:"justified,omitzero" jsonschema:"For each changed test, fixture or check setting that the goal calls for: its path, and why."`
}

// judge is the turn of a fresh session in a scratch copy, which has no seat on the thread.
func (e *engine) judge(name string, settings protocol.Participant, role Role) *turn {
	settings.Writes = false
	t := e.newTurn(name, protocol.RoleAudit, settings)
	t.why, t.role = string(role.Name), role
	return t
}

// verdictTool ends a judge's turn. admit makes the verdict a post.
func (t *turn) verdictTool(admit func(context.Context, rules.Verdict) (protocol.Post, error)) tools.Tool {
	return tools.Define("verdict", "Give your verdict on the work. This ends your turn, so call it once, last.",
		inTurn(t, func(ctx context.Context, args verdictArgs) (string, error) {
			if err := t.withholdProofs(&args); err != nil {
				return "", t.must(err)
			}
			post, err := admit(ctx, rules.Verdict(args))
			if err == nil {
				_, err = t.conclude(post)
			}
			return fmt.Sprintf("Your verdict is recorded. The %s is over; do nothing more.", t.role.Name), err
		}))
}

// withholdProofs masks what a verdict quotes of any proof, as the writers read it.
func (e *engine) withholdProofs(verdict *verdictArgs) error {
	sources, err := e.sources(e.state.Criteria, func(protocol.ProofRecord) bool { return true })
	var proofs []protocol.Proof
	for _, source := range sources {
		proofs = append(proofs, protocol.Proof{Run: source.Run, Files: source.Files})
	}
	verdict.Text = check.Withhold(verdict.Text, proofs...)
	for i, word := range verdict.Criteria {
		verdict.Criteria[i].Why = check.Withhold(word.Why, proofs...)
	}
	for i, reason := range verdict.Justified {
		verdict.Justified[i].Why = check.Withhold(reason.Why, proofs...)
	}
	return err
}

// audit has the open claim judged.
func (e *engine) audit(ctx context.Context, auditor protocol.Participant) error {
	evidence, err := e.evidence(ctx)
	if err != nil {
		return err
	}
	goal, err := e.goal()
	if err != nil {
		return err
	}
	t := e.judge(protocol.Audit, auditor, Role{
		Name: protocol.RoleAudit, Brief: e.prompts.AuditBrief(e.team, goal), Prompt: e.prompts.Audit(evidence), Dir: e.job.Workspace.Dir,
	})
	if e.Run.WantsPull() { // Nobody reads the work before it is pushed, so the verdict holds for these files alone.
		if t.role.Files, err = e.snapshot(ctx); err != nil {
			return err
		}
	}
	overruled := false
	t.role.AddTools(t.verdictTool(func(ctx context.Context, verdict rules.Verdict) (protocol.Post, error) {
		post, err := t.state.AdmitVerdict(verdict)
		if overruled = errors.Is(err, rules.ErrCannotAccept); err == nil {
			post.Review.Tree = t.role.Files.Tree
			err = t.must(t.measure(ctx, &post)) // The checks may have changed files since the last checkpoint.
		}
		return post, err
	}))
	if evidence.NoExam {
		t.role.AddTools(t.criteriaTool(e.base(ctx), e.state.CopyOfCriteria(), t.standInForExaminer))
	}
	if e.job.Examiner != nil || len(evidence.Criteria) > 0 {
		t.role.AddTools(t.proveTool(e.base(ctx)))
	}
	t.role = e.driver.Role(Turn{turn: t, Team: e.team, Self: auditor}, t.role)
	outcome, err := t.run(ctx)
	if err == nil && outcome == protocol.OutcomeSilent {
		_, err = e.ledger.Post(e.state.NoVerdict(auditor.Name, overruled))
	}
	return err
}

// aside has a judge launched as the one step of an engine that has no driver.
func aside(ctx context.Context, l *ledger.Ledger, options Options, job Job, launch func(*engine) (protocol.Outcome, error)) (_ protocol.Outcome, err error) {
	e := newEngine(l, options)
	defer e.closeRepo()
	if err := l.CloseLostStep(); err != nil {
		return "", err
	}
	if err := e.load(ctx, job); err != nil {
		return "", err
	}
	if stop, over := e.withinBudget(rules.RunAudit{}).(rules.Stop); over {
		return "", overBudget(stop.Reason)
	}
	if e.stepMark, err = ledger.BeginStep(e.Run); err != nil {
		return "", err
	}
	outcome, err := launch(e)
	job.Budget(e.state.OwnCostUSD()) // so that the other threads know what it cost
	if err = errors.Join(err, ledger.FinishStep(e.Run), ctx.Err()); err == nil && outcome == protocol.OutcomeFailed {
		err = ErrLostTurn
	}
	return outcome, err
}
