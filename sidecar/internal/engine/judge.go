package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

// ErrLostTurn means that a judge's provider lost its turn, in a way that time or another account may mend.
var ErrLostTurn = errors.New("its provider did not see its turn through")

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
		inTurn(t, func(ctx context.Context, verdict rules.Verdict) (string, error) {
			if err := t.withholdProofs(&verdict); err != nil {
				return "", t.must(err)
			}
			post, err := admit(ctx, verdict)
			if err == nil {
				err = t.conclude(post)
			}
			return fmt.Sprintf("Your verdict is recorded. The %s is over; do nothing more.", t.role.Name), err
		}))
}

// withholdProofs masks what a verdict quotes of any proof, as the writers read it.
func (e *engine) withholdProofs(verdict *rules.Verdict) error {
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
	e.budget = e.countSpend(e.state.CostUSD())
	if stop, over := e.budget.Over(time.Now()); over {
		return "", overrun{stop.Reason, protocol.OutcomeStopped}
	}
	if e.stepMark, err = ledger.BeginStep(e.Run); err != nil {
		return "", err
	}
	outcome, err := launch(e)
	if err = errors.Join(err, ledger.FinishStep(e.Run), ctx.Err()); err == nil && outcome == protocol.OutcomeFailed {
		err = ErrLostTurn
	}
	return outcome, err
}

// doubts are the proofs that the audit may mend, and so the only ones whose files it is shown.
func (e *engine) doubts() ([]prompt.Doubt, error) { return e.sources(e.state.Criteria, rules.Mendable) }

// sources reads the files of the proofs that a judge may be about to change.
func (e *engine) sources(criteria []protocol.Criterion, wanted func(protocol.ProofRecord) bool) (doubts []prompt.Doubt, err error) {
	for _, c := range criteria {
		for _, record := range c.Proofs {
			if !wanted(record) {
				continue
			}
			proof, err := e.Run.Proof(record.Digest)
			if err != nil {
				return nil, err
			}
			doubts = append(doubts, prompt.Doubt{ID: c.ID, ProofRecord: record, Files: proof.Files})
		}
	}
	return doubts, nil
}
