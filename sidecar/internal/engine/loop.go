package engine

import (
	"context"
	"errors"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

func (e *engine) loop(ctx context.Context) error {
	// failed is the pause to take if the last step's provider failed.
	var failed rules.Step
	for ctx.Err() == nil {
		if err := e.collectExam(); err != nil {
			return err
		}
		if err := e.driver.Prepare(ctx); err != nil {
			return err
		}
		if err := e.reload(ctx); err != nil {
			return err
		}
		halts, err := e.readInbox()
		if err != nil {
			return err
		}
		step, err := e.choose(ctx, halts, failed)
		if err != nil {
			return err
		}
		if stop, stopping := step.(rules.Stop); stopping {
			return errors.Join(e.endExam(), e.stop(ctx, stop), e.removeRequests(halts))
		}
		if _, putOff := rules.Halt(halts); !putOff {
			if err := e.removeRequests(halts); err != nil {
				return err
			}
		}
		failed, err = nil, e.take(ctx, step)
		if failure, ok := errors.AsType[*providerFailure](err); ok {
			failed = rules.PauseFor(failure.name, failure.err)
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// choose returns the next step. forced, if set, takes the place of the one that the rules propose.
func (e *engine) choose(ctx context.Context, halts []protocol.Request, forced rules.Step) (rules.Step, error) {
	err := e.checkBranch(ctx)
	off, isOff := errors.AsType[rules.OffBranch](err)
	if err != nil && !isOff {
		return nil, err
	}
	halt, halting := rules.Halt(halts)
	limit := func(step rules.Step) rules.Step {
		if isOff && needsBranch(step) {
			step = rules.Stop(off)
		} else if !halting {
			look := func(seat string, p protocol.Participant) rules.Room { return e.findRoom(ctx, seat, p) }
			step = e.state.WithCapacity(step, e.job.Speakers, e.job.Policy, look, time.Now())
		}
		e.budget = e.countSpend(e.state.CostUSD())
		step = e.budget.Limit(step, time.Now())
		if _, stopping := step.(rules.Stop); halting && !stopping {
			return halt
		}
		return step
	}
	if forced != nil {
		return e.driver.Choose(forced, limit), nil
	}
	return e.driver.Choose(e.propose(ctx), limit), nil
}

func (e *engine) propose(ctx context.Context) rules.Step {
	speakers := e.job.Speakers
	if e.job.Workspace.Checked && e.state.Claim == nil {
		speakers.Config.Checks = nil // Only a claim calls for them.
	}
	step := e.state.Next(speakers, e.gatePolicy(ctx), time.Now())
	if stop, ok := step.(rules.Stop); ok && stop.Status == protocol.Completed && e.exam != nil {
		return rules.AwaitExam{} // it may yet add a criterion
	}
	if e.examDue() {
		return rules.AfterExam(step)
	}
	return step
}

// take carries out a step. If the user's stop cuts it short, that is no error.
func (e *engine) take(ctx context.Context, step rules.Step) error {
	if sleep, ok := step.(rules.Sleep); ok {
		if e.job.ExaminesAsleep {
			if err := e.beginExam(ctx); err != nil {
				return err
			}
		}
		return e.sleep(ctx, sleep)
	}
	if e.state.Status != e.state.Working() {
		if err := e.setStatus(protocol.StatusChange{Status: e.state.Working()}); err != nil {
			return err
		}
	}
	ctx, done := e.untilStopped(ctx, step)
	defer done()
	defer e.guardStash(ctx)()
	var err error
	if e.stepMark, err = ledger.BeginStep(e.Run); err != nil {
		return err
	}
	if err = e.setUpWorktree(ctx); err == nil {
		err = e.carryOut(ctx, step)
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = nil
	}
	return errors.Join(err, ledger.FinishStep(e.Run))
}

func (e *engine) carryOut(ctx context.Context, step rules.Step) (err error) {
	switch step.(type) {
	case rules.Speak, rules.RunChecks, rules.AwaitExam:
		if err := e.beginExam(ctx); err != nil {
			return err
		}
	}
	switch step := step.(type) {
	case rules.Speak:
		err = e.followBranching(ctx, func() error { return e.speak(ctx, step) })
	case rules.RunChecks:
		err = e.unlessTheWorkBrokeSetUp(ctx, e.runChecks(ctx, step.Claim))
	case rules.AwaitExam:
		e.awaitExam(ctx)
	case rules.RunProofs:
		err = e.unlessTheWorkBrokeSetUp(ctx, e.runProofs(ctx))
	case rules.RunAudit:
		err = e.unlessTheWorkBrokeSetUp(ctx, e.audit(ctx, step.Auditor))
	case rules.HandOff:
		err = e.handOff(ctx, step)
	case rules.Accept:
		err = e.accept(ctx, step.Handoff)
	case rules.Announce:
		_, err = e.ledger.Post(step.Post)
	}
	return err
}

func (e *engine) setStatus(change protocol.StatusChange) error {
	return e.ledger.Record(protocol.Entry{Status: &change})
}

// stop records how the checkout was left, so that what the user changes
// meanwhile can be told from the team's work.
func (e *engine) stop(ctx context.Context, stop rules.Stop) (err error) {
	if e.checkBranch(ctx) == nil { // another branch's files are not the team's
		if stop.Snapshot, err = e.snapshot(ctx); err != nil {
			return err
		}
	}
	if stop.Status == protocol.Completed { // There is no more to judge.
		if err := e.Run.RemoveCopies(); err != nil {
			e.Warn("Cannot remove the scratch copies: %v", err)
		}
	}
	return e.setStatus(protocol.StatusChange(stop))
}

// sleep returns at the deadline, or as soon as the inbox changes or the job wakes it.
func (e *engine) sleep(ctx context.Context, sleep rules.Sleep) error {
	if !e.copying.rested {
		if err := e.recordFound(ctx); err != nil {
			return err
		}
	}
	e.copying.rested = true
	if e.state.Status != sleep.Status || !e.state.Until.Equal(sleep.Until.Time) || e.state.Reason != sleep.Reason {
		if err := e.setStatus(protocol.StatusChange(sleep)); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	over := ctx.Done()
	if !sleep.Until.IsZero() {
		over = alarm.At(ctx, sleep.Until.Time)
	}
	select {
	case <-e.inboxChanged:
	case <-e.job.Wake:
	case <-e.examEnded():
	case <-over:
	}
	return e.recordFound(ctx)
}
