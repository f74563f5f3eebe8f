package ledger

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/sandbox"
)

// BeginStep returns the value of protocol.EnvStep for all that a step will
// start. It is stored before any of them exists, so none can be missed, and is
// not synced, since no process survives a power cut.
func BeginStep(run runs.Run) (mark string, err error) {
	mark = rand.Text()
	if err := journal.WriteCache(run.StepPath(), []byte(mark)); err != nil {
		return "", fmt.Errorf("store the step's mark: %w", err)
	}
	return mark, nil
}

// InStep reports whether a step has begun, and has not been finished.
func InStep(run runs.Run) bool {
	_, err := os.Stat(run.StepPath())
	return err == nil
}

// FinishStep lets what the step has left running, such as a dev server, run on.
func FinishStep(run runs.Run) error { return os.RemoveAll(run.StepPath()) }

// EndLostStep ends all that was started by the turn or the checks in which a daemon died, and by
// an examiner that worked beside them, and clears up after their sandboxes. The caller holds the run's lock.
func EndLostStep(run runs.Run) error {
	CloseBrowser(run.Exam()) // It has no mark, and nothing else knows of it.
	return errors.Join(endStep(run), endStep(run.Exam()))
}

func endStep(run runs.Run) error {
	defer sandbox.Recover(run.TempDir())
	mark, err := os.ReadFile(run.StepPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = proc.EndMarked(protocol.EnvStep, string(mark))
	}
	if err != nil {
		return fmt.Errorf("end what the last daemon was running: %w", err)
	}
	return FinishStep(run)
}

// CloseLostStep ends what a daemon that died was running, and records the end of its turn.
func (l *Ledger) CloseLostStep() error {
	turn := l.State.Turn
	if turn != nil {
		proc.EndTree(turn.Agent) // It may have cleared its environment.
	}
	if err := EndLostStep(l.run); err != nil || turn == nil {
		return err
	}
	end := protocol.TurnEnd{Outcome: protocol.OutcomePosted, Usage: turn.Spending}
	if !turn.Posted {
		end.Outcome = protocol.OutcomeLost
		l.Feed.Warn("%s's turn was cut short when the daemon died; the files it changed are kept.", turn.Name)
	}
	return l.Record(protocol.Entry{TurnEnd: &end})
}

// HaltDead stops a run whose daemon has died. One that had already stopped keeps its status.
func (l *Ledger) HaltDead(halt rules.Stop) error {
	if err := l.CloseLostStep(); err != nil || !l.State.Status.Active() {
		return err
	}
	return l.Record(protocol.Entry{Status: new(protocol.StatusChange(halt))})
}

// AskedHalt is the pause or stop that waits in the inbox; zero if there is none. The run's engine reports an unreadable inbox.
func AskedHalt(run runs.Run) rules.Stop {
	requests, _, _ := run.Inbox().List()
	halt, _ := rules.Halt(requests)
	return halt
}
