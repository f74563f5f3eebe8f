package phone

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/phone/ntfy"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/runs"
)

// Line is a project's side of the phone, for its watcher. Each step is stored in runs.Calls before it
// is taken, so a kill loses nothing. The network is left to goroutines, so no round waits for it.
type Line struct {
	Run *control.Run

	link link
	// ctx lasts until the pairing changes.
	ctx    context.Context
	cancel context.CancelFunc
	// stopListening is set while a stream is open.
	stopListening context.CancelFunc
	toSend        alarm.Wakeup
	workers       sync.WaitGroup
}

// HasWork reports whether anything is to be sent, asked or heard, given the project's runs as they are now.
func (l *Line) HasWork(views []protocol.RunView) bool {
	pairing, _ := runs.ReadPairing(l.Run.Project.Home()) // `autodev doctor` reports these faults.
	calls, err := runs.ReadCalls(l.Run.Project)
	if !pairing.Exists() || err != nil {
		return false
	}
	link{Pairing: pairing}.match(&calls, views, time.Now())
	return isUnderWay(calls)
}

// Round asks what has opened and withdraws what has closed. It is due whenever a run, the pairing or the calls change.
func (l *Line) Round(ctx context.Context, views []protocol.RunView) error {
	pairing, _ := runs.ReadPairing(l.Run.Project.Home()) // `autodev doctor` reports the fault.
	if pairing != l.link.Pairing {
		l.Close()
		if pairing.Exists() {
			l.open(ctx, pairing)
		}
	}
	if !pairing.Exists() {
		return nil
	}
	listens := false
	err := runs.EditCalls(l.Run.Project, pairing, func(calls *runs.Calls) bool {
		changed := l.link.match(calls, views, time.Now())
		listens = awaitsAnswer(*calls)
		return changed
	})
	if err != nil && !errors.Is(err, runs.ErrUnpaired) {
		return err
	}
	l.setListening(listens)
	l.toSend.Send()
	return nil
}

func (l *Line) open(ctx context.Context, pairing runs.Pairing) {
	l.link, l.toSend = linkTo(pairing, l.Run.Env), alarm.NewWakeup()
	l.ctx, l.cancel = context.WithCancel(ctx)
	l.workers.Go(l.sendAll)
	calls, _ := runs.ReadCalls(l.Run.Project) // The round reports it.
	for _, ask := range calls.Asked {
		if ask.Pressed != nil {
			l.workers.Go(func() { l.carryOut(ask, true) })
		}
	}
}

// Close returns once nothing of the line's is at work. A later round opens it again.
func (l *Line) Close() {
	if l.link.Exists() {
		l.setListening(false)
		l.cancel()
		l.workers.Wait()
		l.link = link{}
	}
}

func (l *Line) setListening(on bool) {
	if on && l.stopListening == nil {
		ctx, stop := context.WithCancel(l.ctx)
		l.stopListening = stop
		l.workers.Go(func() { l.link.listen(ctx, l.hear) })
	} else if !on && l.stopListening != nil {
		l.stopListening()
		l.stopListening = nil
	}
}

// edit tries until the disk takes it, as the step would otherwise be repeated or lost. It reports false if the line closed first.
func (l *Line) edit(change func(*runs.Calls) (changed bool)) bool {
	for failures := 0; ; failures++ {
		err := runs.EditCalls(l.Run.Project, l.link.Pairing, change)
		if err == nil {
			return true
		}
		if failures == 0 && !errors.Is(err, runs.ErrUnpaired) {
			slog.Warn("cannot store what passes with the phone", "error", err)
		}
		if alarm.Sleep(l.ctx, ntfy.Pause(failures, err)) != nil {
			return false
		}
	}
}

func (l *Line) sendAll() {
	for failures := 0; l.ctx.Err() == nil; {
		calls, _ := runs.ReadCalls(l.Run.Project) // The round reports it.
		if len(calls.Unsent) == 0 {
			_ = alarm.Await(l.ctx, l.toSend) // The loop sees that it has ended.
		} else if err := l.sendOne(calls.Unsent[0]); err == nil {
			failures = 0
		} else {
			_ = alarm.Sleep(l.ctx, ntfy.Pause(failures, err)) // The loop sees that it has ended.
			failures++
		}
	}
}

// sendOne returns nil once a notification has left the record: sent, too old to matter, or one that the server will never take.
func (l *Line) sendOne(n runs.Notification) (err error) {
	if len(n.Buttons) > 0 || time.Since(n.TS.Time) < staleAfter {
		err = l.link.send(l.ctx, n)
	}
	if refusal, ok := errors.AsType[*ntfy.Refusal](err); ok && (refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusRequestEntityTooLarge) {
		slog.Warn("a notification is given up", "error", err)
		err = nil
	}
	l.edit(func(calls *runs.Calls) bool {
		if err != nil {
			isNew := calls.SendError == "" && l.ctx.Err() == nil
			calls.SendError = err.Error()
			return isNew
		}
		calls.SendError = ""
		calls.Unsent = slices.DeleteFunc(calls.Unsent, func(other runs.Notification) bool { return reflect.DeepEqual(other, n) })
		return true
	})
	return err
}

func (l *Line) hear(text string) {
	var ask *runs.Ask
	if l.edit(func(calls *runs.Calls) bool { ask = press(calls, text); return ask != nil }) && ask != nil {
		l.workers.Go(func() { l.carryOut(*ask, false) })
	}
}

// carryOut submits the request of the button that was pressed, and tells the phone what came of it.
// again means that an earlier try, or a watcher which died, may have submitted it.
func (l *Line) carryOut(ask runs.Ask, again bool) {
	var receipt protocol.Receipt
	run, err := l.Run.Named(ask.Run)
	if err == nil {
		receipt, err = run.Submit(l.ctx, ask.Pressed.Request)
	}
	for failures := 0; receipt.Request.ID == "" && wantsBoard(run, ask, err); failures++ {
		again = again || errors.Is(err, board.ErrUnreachable)
		if failures == 0 {
			slog.Warn("an answer from the phone waits until the swarm's board answers", "item", ask.Item)
		}
		if alarm.Sleep(l.ctx, ntfy.Pause(failures, err)) != nil {
			return
		}
		receipt, err = run.Submit(l.ctx, ask.Pressed.Request)
	}
	if l.ctx.Err() != nil {
		return
	}
	outcome := runs.Notification{Title: ask.Title, About: ask.Digest, TS: protocol.At(time.Now())}
	isClosed := control.KindOf(err) == protocol.ErrorEdited
	switch {
	case isClosed && again:
		outcome.Text = view.PhoneResumed(ask.Item, startIfAnswered(l.ctx, run))
	case isClosed:
		outcome.Text, outcome.Quiet = view.PhoneTooLate(ask.Item), true
	case receipt.Request.ID == "":
		outcome.Text, outcome.About = view.PhoneOutcome(receipt, err), "" // Asking again must not replace it.
	default:
		outcome.Text, outcome.Quiet = view.PhoneOutcome(receipt, err), err == nil && receipt.PID != 0
	}
	l.edit(func(calls *runs.Calls) bool {
		if kept := askOf(calls, ask.Digest); kept != nil && receipt.Request.ID != "" {
			kept.Pressed = nil // A round that read the run before the answer must not ask again.
		} else {
			forget(calls, ask.Digest) // If it is still open, it is asked again with new tokens.
		}
		calls.Tell(outcome)
		return true
	})
}

// wantsBoard reports whether an answer was refused only because etcd did not answer, which makes an escalation look closed.
func wantsBoard(run *control.Run, ask runs.Ask, refusal error) bool {
	if !errors.Is(refusal, control.ErrOtherNeed) {
		return errors.Is(refusal, board.ErrUnreachable)
	}
	status, err := run.Status()
	return err == nil && isOpen(ask, []protocol.RunView{status})
}

// startIfAnswered starts a run that has its answer, and is still stopped for it or completed before it.
func startIfAnswered(ctx context.Context, run *control.Run) error {
	status, err := run.Status()
	if err == nil && (view.IsAnswered(status) || status.Status == protocol.Completed && !control.Finished(status)) {
		_, err = run.Start(ctx)
	}
	return err
}
