package swarm

import (
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// lane is one attempt at a task: from its dispatch to its exit.
type lane struct {
	*thread
	task protocol.Task
	// executor is who the attempt began as. A handoff keeps its name and role.
	executor protocol.Participant
	port     int
	worktree workspace.Lane
	carried  carried
	leases   engine.Leases
}

// startLane reports false if the task has a lane here already. release, if set, is its account's lease.
func (h *host) startLane(assignment plan.Assignment, release func()) bool {
	l := &lane{thread: h.newThread(assignment.Task.ID, nil), task: assignment.Task}
	l.term = assignment.Attempt
	if !h.seat(l.thread) {
		return false
	}
	h.workers.Go(func() {
		defer l.leave()
		l.leases = engine.NewLeases(l.takeLease)
		if release != nil {
			l.leases.Add(assignment.Account, release)
		}
		l.leases.Hold(assignment.Account) // If another took it during a crash, they share it.
		l.executor = read(h, func(s *plan.State) protocol.Participant { return s.Executor(assignment.Provider, assignment.Account) })
		l.speaker = l.executor
		l.attempt()
	})
	return true
}

// seat gives a thread its address, unless its term or a later one has it. An earlier one is ended, as nothing would reach it again.
func (h *host) seat(t *thread) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if old := h.threads[t.address]; old != nil && old.term >= t.term {
		return false
	} else if old != nil {
		old.interrupted.send()
		old.changed.send()
	}
	h.threads[t.address] = t
	return true
}

func (l *lane) takeLease(account string) (func(), bool) {
	release, err := l.lease(account, l.address)
	return release, err == nil
}

func (l *lane) leave() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.threads[l.address] == l.thread {
		delete(l.threads, l.address)
	}
	l.host.changed.send()
}

// assignment is false once the attempt is over.
func (l *lane) assignment() (plan.Assignment, bool) {
	for _, assignment := range l.work().Lanes {
		if assignment.Task.ID == l.address && assignment.Attempt == l.term {
			return assignment, true
		}
	}
	return plan.Assignment{}, false
}

func (l *lane) attempt() {
	var exit protocol.LaneExit
	_, assigned := l.assignment()
	err := l.withFolder(l.address, func(logs *ledger.Ledger) (err error) {
		if l.ledger = logs; assigned {
			exit, err = l.toil()
			l.reportSpend()
			ledger.CloseBrowser(l.Run.Lane(l.address))
		}
		return err
	})
	l.leases.Keep()
	if err != nil && !errors.Is(err, context.Canceled) {
		exit = protocol.LaneExit{Blocked: err.Error(), Class: protocol.ClassDamage}
	}
	if l.ctx.Err() == nil {
		l.do(protocol.Act{Exit: &exit})
	}
}

// toil runs the lane's engine until the task is done or must wait.
func (l *lane) toil() (protocol.LaneExit, error) {
	if l.mustStop() {
		return protocol.LaneExit{}, l.recordLayoff()
	}
	port, release, err := l.ports.Take()
	if err != nil {
		return protocol.LaneExit{}, err
	}
	defer release()
	l.port = port
	if err := l.prepare(); err != nil {
		return protocol.LaneExit{}, err
	}
	defer l.pushLast()
	options := l.Options
	options.Run = l.Run.Lane(l.address)
	for faults := 0; ; {
		if err := engine.Drive(l.ctx, l.ledger, options, l); err != nil {
			return protocol.LaneExit{}, err
		}
		if l.ledger.State.Status != protocol.Completed {
			return l.exit(), nil
		}
		over, err := l.finish()
		if faults++; mendable(err) && faults <= l.team().Config.MaxAcceptChecks {
			err = l.tell("Your work cannot be committed: " + err.Error() + ". Mend that, and post done again.")
		}
		if over || err != nil {
			return protocol.LaneExit{}, err
		}
	}
}

// recordLayoff corrects the status of a lane that died, and is not to go on for now.
func (l *lane) recordLayoff() error {
	if !l.ledger.State.Status.Active() {
		return nil
	}
	return l.ledger.Record(protocol.Entry{Status: new(protocol.StatusChange(l.laidOff()))})
}

func mendable(err error) bool {
	_, conflicted := errors.AsType[*workspace.ConflictError](err)
	_, unfinished := errors.AsType[*repo.UnfinishedError](err)
	_, inner := errors.AsType[*workspace.InnerError](err)
	return conflicted || unfinished || inner
}

// finish commits what the lane left, and reports it done. The attempt is not
// over if a message has come meanwhile.
func (l *lane) finish() (over bool, err error) {
	commit, leftOut, err := l.worktree.Commit(l.ctx, fmt.Sprintf("%s: %s", l.address, words.Line(l.task.Brief)))
	if err == nil && (l.travels(l.task) || l.team().Config.MergeVia == protocol.MergePR) {
		err = l.worktree.CheckTravels(l.ctx, commit)
	}
	if err == nil {
		err = l.worktree.KeepAdditions(l.ctx, l.setup(l.task, nil, ""), commit)
	}
	if err == nil {
		err = l.push(l.ctx)
	}
	if err != nil {
		return false, err
	}
	for _, file := range leftOut {
		l.feed.Emit(protocol.Event{Type: protocol.EventWarning, Text: fmt.Sprintf("%s: %s is not committed, as it %s.", l.address, file.Path, file.Why)})
	}
	return l.do(protocol.Act{Done: commit}) || l.mustStop() || l.ctx.Err() != nil, nil
}

// exit says why the engine stopped short of done.
func (l *lane) exit() protocol.LaneExit {
	state := l.ledger.State
	blocked := protocol.LaneExit{Blocked: state.Reason}
	switch until := l.refusedUntil(); {
	case state.Status == protocol.Gated:
		gate := state.Gate
		l.do(protocol.Act{Escalate: &protocol.Escalation{Text: gate.Text, Action: gate.Action, Gate: gate.ID()}})
		blocked.Class = protocol.ClassAuthority
	case !until.IsZero():
		return protocol.LaneExit{RefusedUntil: until}
	case state.Cause == "", state.Cause == protocol.CauseDeadline, l.halted(), l.barred(l.speaker.AccountName()):
		return protocol.LaneExit{}
	case state.Cause == protocol.CauseAudit:
		blocked.Class = protocol.ClassQuality
	case state.Cause == protocol.CauseTurns, state.Cause == protocol.CauseUser:
		blocked.Class = protocol.ClassAuthority
	case state.Cause == protocol.CauseProvider, state.Cause == protocol.CauseCapacity:
		blocked.Class = protocol.ClassCapacity
	}
	return blocked
}

// tell gives the executor a turn, with AutoDev's own word.
func (l *lane) tell(text string) error {
	_, err := l.ledger.Post(rules.Delivered(text, protocol.Delivery{For: l.speaker.Name}))
	return err
}
