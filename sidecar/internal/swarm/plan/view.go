package plan

import (
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// StateOf is where a task of the plan stands.
func (s *State) StateOf(task string) protocol.TaskState { return s.stateOf(s.byID[task]) }

// stateOf is where a task stands by itself. Lanes also shows a parked task's dependents as parked.
func (s *State) stateOf(t *Task) protocol.TaskState {
	switch {
	case t.phase == merged:
		return protocol.TaskMerged
	case t.Dropped:
		return protocol.TaskDropped
	case s.parkedBy(t.ID) != nil:
		return protocol.TaskParked
	case t.phase == blocked:
		return protocol.TaskBlocked
	case t.phase == done:
		return protocol.TaskDone
	case t.phase == queued:
		return protocol.TaskMerging
	case t.phase == pulled:
		return protocol.TaskPROpen
	case len(s.unmet(t)) > 0:
		return protocol.TaskWaiting
	case t.Running:
		return protocol.TaskRunning
	}
	return protocol.TaskReady
}

// parkedBehind finds the parked task in a task's chain of dependencies, remembering what it finds.
func (s *State) parkedBehind(t *Task, found map[string]string) string {
	if root, known := found[t.ID]; known {
		return root
	}
	found[t.ID] = ""
	for _, id := range s.unmet(t) {
		if s.parkedBy(id) == nil {
			id = s.parkedBehind(s.byID[id], found)
		}
		if id != "" {
			found[t.ID] = id
			break
		}
	}
	return found[t.ID]
}

// Lanes shows every task of the plan, and the dropped ones that had begun.
func (s *State) Lanes() []protocol.LaneView {
	spent, parked := map[string]protocol.Spend{}, map[string]string{}
	for _, thread := range s.spent {
		spent[thread.Thread] = spent[thread.Thread].Plus(thread.Spend)
	}
	views := []protocol.LaneView{}
	for _, t := range s.Tasks {
		if t.Dropped && t.Lane.Attempt == 0 {
			continue
		}
		view := protocol.LaneView{
			Task: t.ID, Brief: t.Brief, DependsOn: t.DependsOn, Repo: t.Repo, State: s.stateOf(t), Detail: s.detail(t),
			Host: t.Lane.Host, Account: t.Lane.Account, Provider: t.Lane.Provider,
			Commit: t.Commit, URL: t.URL, SentBack: t.SentBack, Spend: spent[t.ID], Criteria: t.judged,
		}
		if len(view.Criteria) == 0 && t.Live() {
			view.Criteria = t.OpenCriteria()
		}
		if root := s.parkedBehind(t, parked); root != "" && view.State == protocol.TaskWaiting {
			view.State, view.Detail = protocol.TaskParked, "behind "+root
		}
		if account := s.account(t.Lane.accountID()); t.Running && account != nil {
			view.Capacity, view.Level = s.capacityLine(t.Lane.accountID()), account.Level
		}
		views = append(views, view)
	}
	return views
}

func (s *State) detail(t *Task) string {
	switch s.stateOf(t) {
	case protocol.TaskWaiting:
		return naming("for", s.unmet(t))
	case protocol.TaskBlocked:
		return words.Line(t.needs)
	case protocol.TaskParked:
		e := s.parkedBy(t.ID)
		return words.Line(e.ID + " " + string(e.Class) + " " + e.Text)
	case protocol.TaskMerging:
		return s.mergeDetail(t)
	case protocol.TaskPROpen:
		return t.URL
	}
	return ""
}

// mergeDetail says what is being done with a queued task, or what it waits for.
func (s *State) mergeDetail(t *Task) string {
	switch m := t.merge; {
	case m.failure != nil:
		return "failed, perhaps for a task ahead"
	case m.stage == protocol.StageLand:
		if front := s.stackOf(t)[0]; front.merge.try != m.try {
			return "passed, and lands after " + front.ID
		}
		return "landing"
	case m.stage == protocol.StageChecks && m.try != 0:
		if others := where(s.stacked, func(other *Task) bool { return other != t && other.merge.try == m.try }); len(others) > 0 {
			return "being checked with " + words.Few(ids(others), 3)
		}
		return "being checked"
	case m.isolated:
		return "failed, and waits to be checked by itself"
	case m.suspect:
		return "its batch failed, and is being split"
	case slices.Contains(s.stacked, s.byID[m.behind]):
		return "conflicts with a task ahead, and waits for " + m.behind
	case m.reviewed:
		return "reviewed, and waits for the checks"
	case m.try == 0 || m.stage == protocol.StageBuild:
		return "waits for its review"
	case m.stage == protocol.StageProve:
		return "the lead's checks are being tried"
	case m.stage == protocol.StageSecondReview:
		return "in its second review"
	}
	return "in review"
}

// Record shows the lead record.
func (s *State) Record(now time.Time) protocol.LeadView {
	view := protocol.LeadView{
		Epoch: s.Epoch(), Revision: s.Revision, Lanes: s.Lanes(), Spend: s.Spend(),
		Succession: append([]protocol.Seat{}, s.Succession(now)...), Epochs: append([]protocol.Epoch{}, s.Epochs...),
		Merges: ids(s.queue), Asks: slices.Clone(s.Asks), Escalations: s.Escalations(), Decisions: slices.Clip(s.Decisions),
	}
	for i := range view.Epochs {
		view.Epochs[i].Contents = ""
	}
	if s.Lead != nil {
		view.Lead, view.Host, view.Account = s.Lead.Name, s.Lead.Host, s.Lead.Account
		view.Capacity, view.Down = s.capacityLine(accountOf(s.Lead.Seat)), s.whyLeadCannotSpeak(s.clock(now))
		all := s.leadAccounts(s.clock(now))
		for _, seat := range view.Succession {
			if offer := find(all, accountOf(seat)); !offer.usable() || offer.critical() {
				view.Short = append(view.Short, seat.Name)
			}
		}
	}
	return view
}

// MarksFrom is the timeline from this mark on.
func (s *State) MarksFrom(n int) []protocol.Mark { return s.Timeline[min(n, len(s.Timeline)):] }

// ShortestLane is the running lane's account that has the least room, if that is low or critical, and the host that has it.
func (s *State) ShortestLane() (shortest *protocol.Capacity, host string) {
	for _, t := range s.Running() {
		if a := s.account(t.Lane.accountID()); a != nil && a.ShorterThan(shortest) {
			shortest, host = new(a.Capacity), t.Lane.Host
		}
	}
	return shortest, host
}
