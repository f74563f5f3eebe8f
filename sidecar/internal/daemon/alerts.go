package daemon

import (
	"cmp"
	"errors"
	"log/slog"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/daemon/alert"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
)

// alertChars keeps an alert within what chats and pipes take at once.
const alertChars = 1000

// AlertUser never waits for the delivery, and never fails the run.
func AlertUser(run runs.Run, event protocol.Alert) {
	event.Project, event.Text = run.Project.Root, words.Cut(event.Text, alertChars)
	state, _ := ledger.Read(run) // a damaged run is read as far as it can be
	event.Run = cmp.Or(run.AddedID(), state.Begin.Run)
	team, err := run.ConfirmedTeam()
	if run.AddedID() != "" {
		event.Goal, event.Next = words.Line(team.Goal), words.OnRun(event.Next, event.Run)
	}
	delivery := alert.For(team.Config, event)
	if err == nil {
		err = delivery.Dispatch()
	}
	if err := errors.Join(err, delivery.LeaveForPhone(run.Project)); err != nil {
		slog.Warn("cannot alert the user", "error", err)
	}
}

// alertUnsupervised is for a run that has stopped with no supervisor to tell the user. wake launches the watcher, which tells the phone.
func alertUnsupervised(run runs.Run, wake func() error) {
	alertOfEnd(run, nil)
	if err := wake(); err != nil {
		slog.Warn("cannot launch the watcher", "error", err)
	}
}

// alertOfEnd says why the run has no daemon now. fault is the supervisor's own, if it had one.
func alertOfEnd(run runs.Run, fault error) {
	state, err := ledger.Read(run)
	if fault = cmp.Or(fault, err); fault != nil {
		AlertUser(run, protocol.Alert{Kind: protocol.AlertError, Status: protocol.Errored, Text: fault.Error(), Next: "autodev doctor"})
		return
	}
	// Idle is missing, as the user has just stopped the run.
	kind, alerts := map[protocol.Status]protocol.AlertKind{
		protocol.Gated: protocol.AlertGate, protocol.AwaitingUser: protocol.AlertQuestion, protocol.Paused: protocol.AlertPaused,
		protocol.Errored: protocol.AlertError, protocol.Completed: protocol.AlertCompleted,
	}[state.Status]
	// A pull request completes its run round after round, and has its own alerts.
	if alerts && !state.Told && (kind != protocol.AlertCompleted || !run.WantsPull()) {
		event := protocol.Alert{Kind: kind, Status: state.Status, Text: state.Reason, Next: state.StatusChange.Next}
		if kind == protocol.AlertQuestion && state.Question != nil {
			event.Options = state.Question.Options
		}
		AlertUser(run, event)
	}
}
