package report

import (
	"cmp"
	"slices"

	"autodev/shared/protocol"
)

// Journal returns what takes the entries of one journal, in order: the run's, or that of the lane with this task.
func (s *Summary) Journal(lane string) func(protocol.Entry) {
	var speaker string
	return func(entry protocol.Entry) {
		failed := protocol.FailedTurn{TS: entry.TS, From: speaker, Lane: lane, Times: 1}
		switch end := entry.TurnEnd; {
		case entry.Launch != nil:
			speaker = entry.Launch.Name
		case entry.Exam != nil && entry.Exam.Problem != "":
			failed.From, failed.Outcome, failed.Problem = protocol.Examiner, protocol.OutcomeFailed, entry.Exam.Problem
			s.addFailedTurn(failed)
		case end != nil && slices.Contains([]protocol.Outcome{protocol.OutcomeFailed, protocol.OutcomeSilent, protocol.OutcomeLost}, end.Outcome):
			failed.Outcome, failed.Problem = end.Outcome, cmp.Or(end.Problem, cmp.Or(end.LostTurn, &protocol.LostTurn{}).Message)
			s.addFailedTurn(failed)
		}
	}
}

// addFailedTurn counts a turn that failed just as an earlier one did, so that retries do not bury the rest.
func (s *Summary) addFailedTurn(turn protocol.FailedTurn) {
	s.FailedTurns = slices.DeleteFunc(s.FailedTurns, func(earlier protocol.FailedTurn) bool {
		same := earlier.From == turn.From && earlier.Lane == turn.Lane && earlier.Outcome == turn.Outcome && earlier.Problem == turn.Problem
		if same {
			turn.Times += earlier.Times
		}
		return same
	})
	s.FailedTurns = insertByTime(s.FailedTurns, turn, func(t protocol.FailedTurn) protocol.Time { return t.TS })
}

// insertByTime adds to a list that has the oldest first, and keeps only its latest.
func insertByTime[T any](list []T, item T, timeOf func(T) protocol.Time) []T {
	at := len(list)
	for at > 0 && timeOf(list[at-1]).After(timeOf(item).Time) {
		at--
	}
	list = slices.Insert(list, at, item)
	return list[max(len(list)-keptMoments, 0):]
}
