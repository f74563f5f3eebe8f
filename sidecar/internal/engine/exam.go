package engine

import (
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
)

// examEnded is never ready while no examiner is at work.
func (e *engine) examEnded() <-chan struct{} {
	if e.exam == nil {
		return nil
	}
	return e.exam.ended
}

// instructions identifies all that the user has asked for.
func (e *engine) instructions() string {
	corrections := e.state.CorrectionTotal
	if e.job.Corrections != nil {
		corrections = len(e.job.Corrections())
	}
	return fmt.Sprint(e.state.Goal, "+", corrections)
}

func (e *engine) examDue() bool {
	return e.job.Examiner != nil && e.state.Exam.Instructions != e.instructions()
}

// base is the files that proofs must tell from the result.
func (e *engine) base(ctx context.Context) protocol.Snapshot {
	e.lastBase = dated{e.firstFiles(ctx, e.state.Begin.Base), e.state.Began.Time}
	return e.lastBase.files
}

// beginExam launches the examiner, if the criteria are due. It does not wait.
func (e *engine) beginExam(ctx context.Context) error {
	if e.exam != nil || !e.examDue() {
		return nil
	}
	goal, err := e.goal()
	if err != nil {
		return err
	}
	x := &exam{
		options: e.Options, job: e.job, secrets: e.ledger.Secrets, goal: goal, base: dated{e.base(ctx), e.state.Began.Time}, criteria: e.state.CopyOfCriteria(),
		ended: make(chan struct{}), result: protocol.Exam{Instructions: e.instructions(), Spent: e.state.Exam.Spent},
	}
	x.job.Workspace.Head = LeaveHead
	x.job.Meter.Thread += "/exam"
	x.job.Meter.paidUSD = e.state.Exam.Spent.CostUSD               // both ledgers have the earlier launches
	ctx, x.cancel = context.WithCancel(context.WithoutCancel(ctx)) // it outlives the step
	e.exam = x
	if len(x.criteria) == 0 {
		e.Note("The examiner is writing the criteria.")
	} else {
		e.Note("The examiner is revising the criteria.")
	}
	go func() {
		defer close(x.ended)
		err := x.run(ctx)
		switch limit, _ := errors.AsType[overrun](err); {
		case x.result.Criteria != nil:
		case ctx.Err() != nil || limit.outcome == protocol.OutcomeStopped:
			x.result.Stopped = true
		case err != nil:
			x.result.Problem = err.Error()
		}
	}()
	return nil
}

// awaitExam returns once the examiner has ended, or the user has stopped the run.
func (e *engine) awaitExam(ctx context.Context) {
	e.Note("The work is judged once the examiner has written the criteria.")
	_ = alarm.Await(ctx, e.examEnded())
}

// endExam stops an examiner that is still at work. The next start launches another.
func (e *engine) endExam() error {
	if e.exam != nil {
		e.exam.cancel()
		<-e.exam.ended
	}
	return e.collectExam()
}

// collectExam stores the result of an examiner that has ended.
func (e *engine) collectExam() error {
	select {
	case <-e.examEnded():
	default:
		return e.tellOfExam() // in case a crash came between the two
	}
	x := e.exam
	x.cancel()
	e.exam = nil
	if x.result.Problem != "" {
		e.Warn("The examiner failed, so the audit will write the criteria: %s", x.result.Problem)
	}
	err := e.recordExam(x.result)
	x.job.Meter.count(0) // It is a part of this thread's total now.
	e.job.Meter.count(e.state.CostUSD())
	return err
}

// collectExamMeanwhile puts the criteria on the thread in mid-turn, so that the user sees them at once.
func (t *turn) collectExamMeanwhile() {
	if alarm.Await(t.life, t.examEnded()) == nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		_ = t.must(t.collectExam())
	}
}

func (e *engine) recordExam(result protocol.Exam) error {
	if err := e.ledger.Record(protocol.Entry{Exam: &result}); err != nil {
		return err
	}
	return e.tellOfExam()
}

func (e *engine) tellOfExam() error {
	for post, found := e.state.Untold(); found; post, found = e.state.Untold() {
		post, err := e.ledger.Post(post)
		if err != nil {
			return err
		}
		e.TellOfNotice(e.state.Status, post)
	}
	return nil
}
