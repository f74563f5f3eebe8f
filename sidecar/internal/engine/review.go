package engine

import (
	"context"
	"errors"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

// Reviewed is the work that a review judges. Its files are those of the review's role.
type Reviewed struct {
	Criteria []protocol.Criterion
	// Instructions identifies what was asked for. The proofs of earlier reviews count for as long as it is the same.
	Instructions string
	// Base is the files without the work. Nothing that was built since Since belongs to them.
	Base  protocol.Snapshot
	Since time.Time
}

// Review has a job's workspace judged while its run takes no steps. The verdict goes on the run's thread,
// and what became of the criteria into its state. If an earlier review's proof fails, no model is called.
func Review(ctx context.Context, l *ledger.Ledger, options Options, job Job, reviewer protocol.Participant, role Role, work Reviewed) (verdict protocol.Post, err error) {
	_, err = aside(ctx, l, options, job, func(e *engine) (protocol.Outcome, error) {
		e.lastBase = dated{work.Base, work.Since}
		if err := e.proveAgain(ctx, work, role.Files); err != nil || e.state.Disproved() {
			verdict = e.state.FailedProofsPost(0)
			return "", err
		}
		goal, goalErr := e.goal()
		doubts, doubtsErr := e.doubts()
		if err := errors.Join(goalErr, doubtsErr); err != nil {
			return "", err
		}
		role.Brief += e.prompts.Goal(goal)
		role.Prompt += "\n" + e.prompts.ReviewCriteria(e.state.Criteria, doubts)
		t := e.judge(protocol.Audit, reviewer, role)
		t.role.AddTools(t.proveTool(work.Base), t.verdictTool(func(_ context.Context, given rules.Verdict) (protocol.Post, error) {
			return t.state.AdmitReview(given)
		}))
		outcome, err := t.run(ctx)
		verdict = t.conclusion
		return outcome, err
	})
	if err == nil && verdict.Review == nil {
		err = errors.New("the reviewer gave no verdict")
	}
	return verdict, err
}

// proveAgain gives the thread the work's criteria, and runs the proofs that they have.
func (e *engine) proveAgain(ctx context.Context, work Reviewed, files protocol.Snapshot) error {
	if e.state.Exam.Instructions == work.Instructions {
		return e.runProofsOn(ctx, files)
	}
	return e.ledger.Record(protocol.Entry{Criteria: &protocol.Criteria{List: append([]protocol.Criterion{}, work.Criteria...), Instructions: work.Instructions}})
}
