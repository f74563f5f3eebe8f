// Package engine is one run's loop: it asks the rules for the next step and
// carries it out, storing each fact before it acts on it. It knows no vendor,
// and hears from the user only through the inbox.
package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/engine/gate"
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
	Alert    func(protocol.Alert)
	Accounts Accounts
	Outside  Outside
}

type engine struct {
	Options
	ledger  *ledger.Ledger
	state   *rules.State
	prompts prompt.Templates

	inbox        journal.Inbox
	inboxChanged <-chan struct{}
	// stepMark is in the environment of all that the current step starts.
	stepMark string

	team        protocol.Team
	accounts    accounts
	checkout    string
	repo        *repo.Repo
	repoOptions repo.Options
	// toldOfSecrets holds the refusals that mindSecrets has made.
	toldOfSecrets []string
}

// Run takes steps until the run stops. An error has also been recorded as the
// run's status, if the disk allowed. When ctx ends the status stays active, as
// after a crash, so that the run can be relaunched.
func Run(ctx context.Context, l *ledger.Ledger, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	e := newEngine(l, options)
	defer e.closeRepo()
	defer e.releaseLeases()

	err := e.start(ctx)
	if err == nil {
		e.Started()
		err = e.loop(ctx)
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	failed := protocol.StatusChange{Status: protocol.Errored, Reason: err.Error(), Next: "autodev start"}
	if off, ok := errors.AsType[rules.OffBranch](err); ok {
		failed = protocol.StatusChange(off)
	} else if errors.Is(err, repo.ErrMissingObject) {
		failed.Reason += ". The repository has lost what this run needs: put the old .git back, or begin afresh with `autodev new-run`."
	}
	return errors.Join(err, e.setStatus(failed))
}

func newEngine(l *ledger.Ledger, options Options) *engine {
	return &engine{
		Options: options, ledger: l, state: l.State, prompts: prompt.Load(),
		inbox: options.Run.Inbox(), accounts: accounts{leases: map[string]func(){}},
	}
}

func (e *engine) loop(ctx context.Context) error {
	// failed is the pause that the last step's provider has brought about.
	var failed rules.Step
	for ctx.Err() == nil {
		if e.Outside.Between != nil {
			if err := e.Outside.Between(ctx); err != nil {
				return err
			}
		}
		if err := e.loadTeam(ctx); err != nil {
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
			return errors.Join(e.stop(ctx, stop), e.discard(halts))
		}
		if _, putOff := rules.Halt(halts); !putOff {
			if err := e.discard(halts); err != nil {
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

// choose is the next step, once all have had their say. forced, if set, takes the place of the rules' own.
func (e *engine) choose(ctx context.Context, halts []protocol.Request, forced rules.Step) (rules.Step, error) {
	step := forced
	if step == nil {
		step = e.state.Next(e.speakers(), e.policy, time.Now())
	}
	step = e.steer(step)
	halt, halting := rules.Halt(halts)
	err := e.checkBranch(ctx)
	off, isOff := errors.AsType[rules.OffBranch](err)
	if err != nil && !isOff {
		return nil, err
	}
	if isOff && needsBranch(step) {
		step = rules.Stop(off)
	} else if !halting {
		step = e.withCapacity(ctx, step)
	}
	e.shareCost()
	step = e.state.WithinBudget(step, e.team.Config, time.Now())
	if _, stopping := step.(rules.Stop); halting && !stopping {
		step = halt
	}
	if e.Outside.Settle != nil {
		step = e.Outside.Settle(step)
	}
	return step, nil
}

// take carries out a step. The user's stop cuts it short, which is no error.
func (e *engine) take(ctx context.Context, step rules.Step) error {
	if sleep, ok := step.(rules.Sleep); ok {
		return e.sleep(ctx, sleep)
	}
	if e.state.Status != e.state.Working() {
		if err := e.setStatus(protocol.StatusChange{Status: e.state.Working()}); err != nil {
			return err
		}
	}
	ctx, done := e.untilStopped(ctx)
	defer done()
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
	switch step := step.(type) {
	case rules.Speak:
		err = e.followBranching(ctx, func() error { return e.speak(ctx, step) })
	case rules.RunChecks:
		err = e.runChecks(ctx, step.Claim)
	case rules.RunAudit:
		err = e.audit(ctx, step.Auditor)
	case rules.HandOff:
		err = e.handOff(ctx, step)
	case rules.Accept:
		err = e.accept(ctx, step.Handoff)
	case rules.Announce:
		_, err = e.ledger.Post(step.Post)
	}
	return err
}

func (e *engine) policy(action, text string) (approved bool, by string, decided bool) {
	settings := func(action, text string) (bool, string, bool) { return gate.Judge(e.team.Config, action, text) }
	if e.Outside.Policy != nil {
		return e.Outside.Policy(settings, action, text)
	}
	return settings(action, text)
}

func (e *engine) setStatus(change protocol.StatusChange) error {
	err := e.ledger.Record(protocol.Entry{Status: &change})
	if err == nil {
		e.tellIfExhausted(change)
	}
	return err
}

// stop records how the checkout was left, so that what the user changes
// meanwhile can be told from the team's work.
func (e *engine) stop(ctx context.Context, stop rules.Stop) (err error) {
	if e.checkBranch(ctx) == nil { // another branch's files are not the team's
		if stop.Snapshot, err = e.snapshot(ctx); err != nil {
			return err
		}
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
