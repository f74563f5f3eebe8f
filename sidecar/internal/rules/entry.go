package rules

import (
	"slices"

	"autodev/shared/protocol"
)

// ApplyEntry folds the journal's next entry into the state.
func (s *State) ApplyEntry(entry protocol.Entry) {
	if entry.Request != "" {
		s.Request = entry.Request
	}
	switch {
	case entry.Begin != nil:
		s.Begin, s.Began, s.Goal = *entry.Begin, entry.TS, entry.Begin.Goal
		s.Work.moveTo(entry.Begin.Base)
		s.Work.Kept = entry.Begin.Base
	case entry.Branch != nil:
		s.Branch = entry.Branch
	case entry.Daemon != nil:
		if s.Status.Active() && s.Claim != nil && s.Claim.Accepted {
			s.Claim.filesChanged() // a crash leaves no record of them
		}
		s.Daemon = *entry.Daemon
		s.applyStatus(protocol.StatusChange{Status: s.Working()}, entry.TS)
	case entry.Status != nil:
		s.applyStatus(*entry.Status, entry.TS)
	case entry.Launch != nil:
		s.Turn = &Turn{Launch: *entry.Launch, Since: entry.TS}
		s.Work.Left = protocol.Snapshot{}
		s.Launches++
		if s.Claim != nil && entry.Launch.Role == protocol.RoleAudit {
			s.Claim.dropVerdict() // An earlier accept must not stand in for an audit that withdraws a proof and is cut short.
		}
	case entry.Agent != nil && s.Turn != nil:
		s.Turn.Agent = *entry.Agent
	case entry.Spending != nil && s.Turn != nil:
		s.Turn.Spending = *entry.Spending
	case !entry.Deadline.IsZero(), entry.NoDeadline:
		s.Deadline = entry.Deadline
	case entry.TurnEnd != nil && s.Turn != nil:
		s.applySeatEnd(s.Turn.Launch, *entry.TurnEnd, entry.TS)
		s.applyTurnEnd(*entry.TurnEnd)
	case entry.Taken != nil && s.Turn != nil:
		s.applyTaken(*entry.Taken)
	case entry.Copied != 0:
		s.Copied = entry.Copied
	case entry.Read != 0:
		s.markRead(entry.Read)
	case entry.Worked:
		s.applyWorked()
	case entry.Packet != nil:
		s.applyPacket(*entry.Packet)
	case entry.Checks != nil:
		s.applyChecks(*entry.Checks)
	case entry.Exam != nil:
		s.applyExam(*entry.Exam)
	case entry.Criteria != nil:
		s.applyCriteria(*entry.Criteria)
	case entry.Edits != nil:
		s.Edits.add(*entry.Edits)
	case entry.Rebase != nil:
		s.applyRebase(*entry.Rebase)
	case entry.Restoring != nil:
		s.applyRestoring(*entry.Restoring, entry.TS)
	case entry.Hold != nil:
		s.applyHold(*entry.Hold)
	case entry.Dismissed != "":
		s.Notices = slices.DeleteFunc(s.Notices, func(n Notice) bool { return n.ID() == entry.Dismissed }) // Its hold ends with it.
	}
	for _, file := range entry.LeftOut {
		s.LeftOut = append(s.LeftOut, file.Path)
	}
}

// applyStatus also resets the count that caused the last pause, as the new status overwrites that cause.
func (s *State) applyStatus(change protocol.StatusChange, now protocol.Time) {
	// The user may have mended things before starting a stopped run. A relaunch after a crash forgets nothing.
	if !s.Status.Active() {
		s.forgetLostTurns()
		if !now.Before(s.Deadline.Time) {
			s.Deadline = protocol.Time{}
		}
	}
	s.resetCount(s.Cause)
	s.StatusChange = change
	if change.Cause == protocol.CauseBranch && s.Claim != nil {
		s.Claim = &Claim{Seq: s.Claim.Seq, From: s.Claim.From} // it may have been judged on the other branch
	}
	if change.Snapshot.Tree != "" {
		s.Work.Left = change.Snapshot
	}
}

// resetCount resets the count that paused the run.
func (s *State) resetCount(cause protocol.Cause) {
	switch cause {
	case protocol.CauseSilence:
		for name := range s.Members {
			update(&s.Members, name, func(m *Member) { m.Silent = 0 })
		}
	case protocol.CauseTalk:
		s.progressed()
		s.resetCount(protocol.CauseSilence) // A last chance may have been spent in silence.
	case protocol.CauseAudit:
		s.Rejections = 0
	case protocol.CauseWait:
		s.Waits = 0
	case protocol.CauseTurns:
		s.Launches = 0
	case protocol.CauseRounds:
		s.Pull.Rounds = 1
	case protocol.CauseSandbox:
		s.Checks, s.ToldOfRefusal = nil, true // They run again, with whatever the user has allowed.
	}
}

func (s *State) addSpend(name string, more protocol.Spend) {
	update(&s.Spent, name, func(total *protocol.Spend) { *total = total.Plus(more) })
}

func (s *State) applyTurnEnd(end protocol.TurnEnd) {
	turn := s.Turn
	s.Turn = nil
	if end.Outcome == protocol.OutcomeLost {
		for _, action := range turn.Taken {
			s.withhold(action, "was started before a crash, and may have happened; find out whether it did")
		}
	}
	s.addSpend(turn.Name, protocol.Spend{Turns: 1, Seconds: end.Seconds, Usage: end.Usage})
	if end.Outcome == protocol.OutcomeInterrupted {
		s.Launches-- // Else the last of maxTurns would leave none to read the message.
	}
	if turn.Role != protocol.RoleParticipant || turn.ForPacket {
		return
	}
	switch end.Outcome {
	case protocol.OutcomeSilent:
		update(&s.Members, turn.Name, func(m *Member) { m.Silent, m.Interrupted = m.Silent+1, false })
	case protocol.OutcomeInterrupted:
		update(&s.Members, turn.Name, func(m *Member) { m.Interrupted = true })
	}
}
