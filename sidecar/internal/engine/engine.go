// Package engine is one run's loop: it asks the rules for the next step and
// carries it out, storing each fact before it acts on it. It knows no vendor,
// and hears from the user only through the inbox.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// Options are what a run takes from the process that hosts it.
type Options struct {
	Run runs.Run
	// Bin is AutoDev's own binary, through which agents reach their tools.
	Bin string
	// Env is the user's environment, which agents and checks inherit.
	Env       []string
	Providers func(protocol.Provider) agent.Provider
	// Started is called once the run has its baseline.
	Started func()
	// Alert, if set, tells the user of something that does not stop the run. It must not wait.
	Alert func(protocol.Alert)
	// Reader, if set, asks an account's program for a reading.
	Reader func(team protocol.Team, env []string) capacity.Reader
}

// Machine knows this machine's accounts, and reads them with the team's programs.
func (o Options) Machine(team protocol.Team) capacity.Machine {
	machine := capacity.Machine{Home: o.Run.Project.Home(), Env: o.Env}
	if o.Reader != nil {
		machine.Read = o.Reader(team, o.Env)
	}
	return machine
}

type engine struct {
	Options
	driver  Driver
	ledger  *ledger.Ledger
	state   *rules.State
	prompts prompt.Templates

	inbox        journal.Inbox
	inboxChanged <-chan struct{}
	// inboxChangedInStep passes the same news on to the turn under way.
	inboxChangedInStep chan struct{}
	// root is the project's folder as the engine found it.
	root fs.FileInfo
	// stepMark is in the environment of all that the current step starts.
	stepMark string

	// These are read again before each step.
	job         Job
	team        protocol.Team
	budget      Budget
	machine     capacity.Machine
	pool        capacity.Pool
	repo        *repo.Repo
	repoOptions repo.Options

	// toldOfSecrets holds the refusals that checkLeftOutSecrets has made, and the IDs of the credentials that agents have been told of.
	toldOfSecrets []string
	copying       copying
	corrections   keptCorrections
	// exam is nil unless the examiner has been launched, and its result is yet to be stored.
	exam *exam
	// lastBase is what base has last returned. The examiner's engine has the run's.
	lastBase dated
}

// Drive takes steps until the run stops. An error has also been recorded as the
// run's status, if the disk allowed. When ctx ends the status stays active, as
// after a crash, so that the run can be relaunched.
func Drive(ctx context.Context, l *ledger.Ledger, options Options, driver Driver) error {
	return newEngine(l, options).drive(ctx, driver)
}

func (e *engine) drive(ctx context.Context, driver Driver) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	e.driver = driver
	defer e.closeRepo()

	err := e.start(ctx)
	if err == nil {
		err = errors.Join(e.loop(ctx), e.endExam())
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	err = cmp.Or(e.checkRoot(), err) // whatever failed, that is why
	failed := protocol.StatusChange{Status: protocol.Errored, Reason: err.Error(), Next: "autodev start"}
	if off, ok := errors.AsType[rules.OffBranch](err); ok {
		failed = protocol.StatusChange(off)
	} else if errors.Is(err, repo.ErrMissingObject) {
		failed.Reason += ". The repository has lost what this run needs: put the old .git back, or begin afresh with `autodev new-run`."
	}
	return errors.Join(err, e.setStatus(failed))
}

func newEngine(l *ledger.Ledger, options Options) *engine {
	root, _ := os.Stat(options.Run.Project.Root) // opening the checkout reports a missing one
	return &engine{Options: options, ledger: l, state: l.State, prompts: prompt.Load(), inbox: options.Run.Inbox(), root: root}
}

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
			step = e.withCapacity(ctx, step)
		}
		step = e.withinBudget(step)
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
	ctx, done := e.untilStopped(ctx)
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
	if stop.Status == protocol.Completed {
		e.removeCopies()
	}
	return e.setStatus(protocol.StatusChange(stop))
}

func (e *engine) emit(event protocol.Event) { e.ledger.Feed.Emit(event) }

func (e *engine) note(format string, args ...any) {
	e.emit(protocol.Event{Type: protocol.EventNote, Text: fmt.Sprintf(format, args...)})
}

func (e *engine) warn(format string, args ...any) {
	e.emit(protocol.Event{Type: protocol.EventWarning, Text: fmt.Sprintf(format, args...)})
}
