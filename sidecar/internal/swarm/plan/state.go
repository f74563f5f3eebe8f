package plan

import (
	"fmt"
	"slices"

	"autodev/shared/protocol"
)

// State is the fold of a swarm's acts. The zero value is the empty log. Its
// fields are for reading: only Apply changes them. Copy clones each that Apply changes in place.
type State struct {
	// Seq and TS are the last act's.
	Seq  int64
	TS   protocol.Time
	Team protocol.Team
	// Hosts are those that are alive, in the order that they joined.
	Hosts []*Host

	// Epochs ends with the current one.
	Epochs []protocol.Epoch
	// Lead is nil unless the lead record is claimed.
	Lead *Lead

	// Corrections are all that the user has said since giving the goal, on any thread.
	Corrections []protocol.Correction
	// Criteria are the goal's, as the last lead that had any has them, less their proofs.
	Criteria []protocol.Criterion
	// Allowed holds the IDs of the credentials that the user has let through.
	Allowed []string

	Revision int
	// Tasks are in the order that they were first planned.
	Tasks []*Task

	Asks      []protocol.OpenAsk
	Decisions []protocol.MadeDecision
	Timeline  []protocol.Mark

	// queue holds the tasks to merge, and stacked those of them that are in a stack, in its order.
	queue, stacked []*Task
	// sole is the task that a stored step is of, if it names none.
	sole *Task

	byID        map[string]*Task
	mail        map[string]mailbox
	escalations []protocol.OpenEscalation
	rulings     map[string]protocol.Ruling
	spent       []spending
	keys        map[string]bool
	// failedLeads are the seats that have failed since a lead last finished a turn.
	failedLeads []protocol.Seat
	// released keeps the lead record unclaimed until the user resumes.
	released bool
	// The counts that ids come from.
	messages                int64
	asked, escalated, tries int
}

// Host is a machine that is alive.
type Host struct {
	Name string
	protocol.Offer
}

// Task is a task of the plan, with what has become of it.
type Task struct {
	protocol.Task
	// Dropped means that the plan no longer lists it.
	Dropped bool
	// Running means that it has an executor; Lane is that one, or else the last.
	Running bool
	Lane    Lane
	// Commit is what the lane last reported done, and URL its pull request.
	Commit, URL string
	// Result is the last merge that was built of it, and Base what it was merged with.
	Base, Result string
	SentBack     int

	phase phase
	// needs is what a blocked task waits for.
	needs    string
	proven   []protocol.TaskCheck
	refusals refusals
	// judged is what the review of its last done made of its criteria.
	judged []protocol.Criterion
	merge  progress
}

// Lane is where a task runs.
type Lane struct {
	// Attempt counts the task's launches; the lane's acts carry it.
	Attempt  int
	Host     string
	Account  string
	Provider protocol.Provider
	// Moved is set while it is on another account than it stopped on, and no packet says so.
	Moved *protocol.AccountHandoff
	// launched is the seq of its Dispatch.
	launched int64
}

// phase is the part of a task's state that does not follow from anything else.
type phase int

const (
	open phase = iota
	blocked
	done
	queued
	pulled
	merged
)

// Epoch is the highest so far; zero before the first claim.
func (s *State) Epoch() int { return len(s.Epochs) }

// LastEpoch is the current one; zero before the first claim.
func (s *State) LastEpoch() protocol.Epoch {
	if len(s.Epochs) == 0 {
		return protocol.Epoch{}
	}
	return s.Epochs[len(s.Epochs)-1]
}

// Task finds a task by its id; nil if there is none.
func (s *State) Task(id string) *Task { return s.byID[id] }

// Host finds a machine by its name; nil unless it is alive.
func (s *State) Host(name string) *Host {
	if i := slices.IndexFunc(s.Hosts, func(h *Host) bool { return h.Name == name }); i >= 0 {
		return s.Hosts[i]
	}
	return nil
}

// EpochOn is the current epoch if the lead is on this host, and otherwise zero.
func (s *State) EpochOn(host string) int {
	if s.Lead == nil || s.Lead.Host != host {
		return 0
	}
	return s.Epoch()
}

// where lists the items that something is true of, in a new slice.
func where[T any](all []T, is func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !is(item) })
}

func ids(tasks []*Task) (all []string) {
	for _, t := range tasks {
		all = append(all, t.ID)
	}
	return all
}

func (s *State) tasksNamed(ids []string) (all []*Task) {
	for _, id := range ids {
		all = append(all, s.byID[id])
	}
	return all
}

// Running lists the tasks that have an executor.
func (s *State) Running() []*Task { return where(s.Tasks, func(t *Task) bool { return t.Running }) }

// Live reports whether the task is still to be merged.
func (t *Task) Live() bool { return !t.Dropped && t.phase != merged }

// unmet lists the dependencies that have not merged.
func (s *State) unmet(t *Task) []string {
	return where(t.DependsOn, func(id string) bool { return s.byID[id].phase != merged })
}

// workable reports whether the task should have an executor.
func (s *State) workable(t *Task) bool {
	return t.phase == open && !t.Dropped && s.parkedBy(t.ID) == nil && len(s.unmet(t)) == 0
}

func (s *State) mark(kind protocol.MarkKind, task, format string, args ...any) *protocol.Mark {
	s.Timeline = append(s.Timeline, protocol.Mark{
		Act: s.Seq, TS: s.TS, Kind: kind, Task: task, Epoch: s.Epoch(), Text: fmt.Sprintf(format, args...),
	})
	return &s.Timeline[len(s.Timeline)-1]
}
