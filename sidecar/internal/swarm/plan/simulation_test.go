package plan_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/swarm/plan"
)

// TestEveryScheduleKeepsTheInvariantsAndFinishes throws faults at a swarm, then
// lets it be. The world keeps its own books of the acts that were admitted.
func TestEveryScheduleKeepsTheInvariantsAndFinishes(t *testing.T) {
	seeds := 1000
	if testing.Short() {
		seeds = 200
	}
	taken := map[string]int{}
	for seed := range seeds {
		w := newWorld(t, uint64(seed))
		for range 40 {
			if w.IntN(2) == 0 {
				w.fault()
			}
			w.step(w.hosts[w.IntN(len(w.hosts))], true)
		}
		for round := 0; w.state.Revision == 0 || w.state.Unfinished() != nil; round++ {
			w.require(round < 200, "the plan did not finish: %v", w.state.Unfinished())
			w.now = w.now.Add(5 * time.Minute)
			for _, host := range w.hosts {
				w.offer(host, 90)
				w.step(host, false)
			}
		}
		w.require(len(w.landed) == len(w.tasks), "%d of %d tasks landed", len(w.landed), len(w.tasks))
		for path, times := range w.taken {
			taken[path] += times
		}
	}
	for _, path := range []string{"a batch lands", "a batch fails", "a conflict in the stack", "a check on a worker", "a check ahead of the target", "checks collide", "a denial in the stack", "a worker is lost as it checks"} {
		if taken[path] < seeds/50 {
			t.Errorf("%s only %d times", path, taken[path])
		}
	}
}

type world struct {
	*rand.Rand
	t     *testing.T
	seed  uint64
	now   time.Time
	hosts []string
	tasks []protocol.Task
	state *plan.State
	log   []protocol.Act
	// copied is the state as it was at the last fault.
	copied *plan.State

	epoch     int
	executors map[string]plan.Lane
	launches  map[string]int
	landed    map[string]bool
	shown     map[int64]bool
	repository
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{
		Rand: rand.New(rand.NewPCG(seed, 0)), t: t, seed: seed, now: dawn, state: &plan.State{},
		executors: map[string]plan.Lane{}, launches: map[string]int{}, landed: map[string]bool{}, shown: map[int64]bool{},
		repository: newRepository(seed),
	}
	w.hosts = []string{"h1", "h2", "h3"}[:1+w.IntN(3)]
	for i := range 2 + w.IntN(9) {
		w.tasks = append(w.tasks, protocol.Task{ID: fmt.Sprint("t", i), Brief: "work", Long: w.IntN(4) == 0})
		if i > 0 && w.IntN(4) == 0 {
			w.tasks[i].DependsOn = []string{w.tasks[w.IntN(i)].ID}
		}
	}
	confirmed := team()
	confirmed.Config.MaxLanes, confirmed.Config.ShareLeadAccount = 1+w.IntN(8), w.IntN(2) == 0
	w.must(protocol.Act{From: protocol.User, Team: &confirmed})
	for _, host := range w.hosts {
		w.offer(host, 90)
	}
	return w
}

func (w *world) require(holds bool, format string, args ...any) {
	if !holds {
		w.t.Fatalf("seed %d, act %d: %s", w.seed, len(w.log), fmt.Sprintf(format, args...))
	}
}

func (w *world) must(act protocol.Act) {
	err := w.try(act)
	w.require(err == nil, "a due act was refused: %v", err)
}

func (w *world) try(act protocol.Act) error {
	act.TS = protocol.At(w.now)
	act, err := w.state.Admit(act)
	if err == nil {
		w.require(act.Seq < 3000, "the swarm goes round in circles: %+v", act)
		w.audit(act)
		w.state.Apply(act)
		w.log = append(w.log, act)
	}
	return err
}

// audit holds an admitted act against the invariants.
func (w *world) audit(a protocol.Act) {
	config := w.state.Team.Config
	w.require(a.From != protocol.Lead || a.Epoch == w.epoch, "an act of epoch %d in epoch %d", a.Epoch, w.epoch)
	w.require(a.Attempt == w.executors[a.From].Attempt, "an act by a former executor of %s", a.From)
	switch {
	case a.Succession != nil:
		w.epoch++
	case a.Exit != nil:
		delete(w.executors, a.From)
	case a.Lost != "":
		for task, lane := range w.executors {
			if lane.Host == a.Lost {
				delete(w.executors, task)
			}
		}
	case a.Dispatch != nil:
		task, on, lead := a.Dispatch.Task, a.Dispatch.Account, w.state.Lead
		w.require(w.executors[task].Attempt == 0 && !w.landed[task], "a second executor for %s", task)
		w.require(len(w.executors) < config.MaxLanes, "more than maxLanes")
		w.require(config.ShareLeadAccount || lead.Host != a.Host || lead.Account != on, "a lane on the lead's account")
		for _, lane := range w.executors {
			w.require(config.ShareLeadAccount || lane.Host != a.Host || lane.Account != on, "%s is over its slots", on)
		}
		for _, dependency := range w.state.Task(task).DependsOn {
			w.require(w.landed[dependency], "%s began before %s landed", task, dependency)
		}
		w.launches[task]++
		w.executors[task] = plan.Lane{Attempt: w.launches[task], Host: a.Host, Account: on}
	case a.Done != "":
		w.commits[a.From] = a.Done
	case a.Team != nil && !reflect.DeepEqual(a.Team.Config.Checks, config.Checks):
		clear(w.reviewed)
		clear(w.checked)
	}
}

func (w *world) offer(host string, headroom float64) {
	var offer protocol.Offer
	for _, name := range []string{"a", "b", "c", "d"} {
		offer.Accounts = append(offer.Accounts, account(name, min(90, headroom*float64(1+w.IntN(5)))))
	}
	w.must(protocol.Act{From: protocol.System, Host: host, Offer: &offer})
}

func fold(log []protocol.Act) *plan.State {
	state := &plan.State{}
	for _, act := range log {
		state.Apply(act)
	}
	return state
}

func (w *world) fault() {
	if w.copied != nil && w.seed%10 == 0 {
		w.require(reflect.DeepEqual(w.copied, fold(w.log[:w.copied.Seq]).Copy()), "later acts changed the copy made at act %d", w.copied.Seq)
	}
	w.copied = w.state.Copy()
	host := w.hosts[w.IntN(len(w.hosts))]
	switch w.IntN(14) {
	case 0:
		_ = w.try(protocol.Act{From: protocol.System, Host: w.hosts[0], Lost: host})
	case 1, 2:
		w.offer(host, 8)
	case 3:
		w.offer(host, 90)
	case 4:
		w.now = w.now.Add(time.Duration(w.IntN(40)) * time.Minute)
	case 5: // The daemon restarts, and has only the log.
		rebuilt := fold(w.log)
		w.require(reflect.DeepEqual(rebuilt.Record(w.now), w.state.Record(w.now)), "the state is not a fold of the log")
		w.require(reflect.DeepEqual(w.copied.Record(w.now), w.state.Record(w.now)), "a copy does not read as its state does")
		w.state = rebuilt
	case 6: // The user commits.
		w.tip += fmt.Sprint(" user", w.state.Seq)
	case 7:
		if queued := w.state.Record(w.now).Merges; len(queued) > 0 {
			w.withdrawMerge(queued[w.IntN(len(queued))])
		}
	case 8: // The user confirms another check.
		confirmed := w.state.Team
		confirmed.Config.Checks = []protocol.Check{{Name: fmt.Sprint(w.state.Seq)}}
		w.must(protocol.Act{From: protocol.User, Team: &confirmed})
	default: // An old act comes late or again, perhaps from a lead or a lane that has been replaced.
		if old := w.log[w.IntN(len(w.log))]; old.Ruling == nil { // a denial would stand
			_ = w.try(old)
		}
	}
}

// step does what a host owes, and gives a turn to all that it runs.
func (w *world) step(host string, stormy bool) {
	for act, due := w.state.Due(host, w.now); due; act, due = w.state.Due(host, w.now) {
		w.must(act)
	}
	mishap := func() int {
		if stormy {
			return w.IntN(16)
		}
		return -1
	}
	work := w.state.Work(host, w.now)
	for _, lane := range work.Lanes {
		w.laneTurn(lane, mishap())
	}
	lead := protocol.Act{From: protocol.Lead, Host: host, Epoch: w.state.Epoch()}
	w.Shuffle(len(work.Merges), reflect.Swapper(work.Merges))
	for _, m := range work.Merges {
		// Stages take their time, so that others overtake them, and their results may come too late.
		if w.IntN(3) > 0 && w.state.InHand(m) {
			w.mergeStage(m, mishap())
		}
	}
	if work.Lead != nil {
		w.leadTurn(lead, work.Handover, mishap())
	}
	for _, e := range w.state.Escalations() {
		if mishap() < 2 {
			w.must(protocol.Act{From: protocol.User, Answer: &protocol.Reply{ID: e.ID, Text: "go on"}})
		}
	}
	if w.state.Status(w.now).Status == protocol.Paused {
		w.must(protocol.Act{From: protocol.User, Resume: true})
	}
}

func (w *world) read(as protocol.Act) {
	for _, m := range w.state.Mail(as.From) {
		w.require(!w.shown[m.N], "message %d came twice", m.N)
		w.shown[m.N], as.Read = true, m.N
	}
	for _, m := range w.state.History(as.From) {
		w.require(w.shown[m.N], "message %d never came", m.N)
	}
	if as.Read != 0 {
		w.must(as)
	}
}

func (w *world) laneTurn(lane plan.Assignment, mishap int) {
	act := protocol.Act{From: lane.Task.ID, Host: lane.Host, Attempt: lane.Attempt}
	w.read(act)
	switch {
	case lane.Stop || mishap == 0:
		act.Exit = &protocol.LaneExit{}
	case mishap == 1:
		act.Exit = &protocol.LaneExit{Blocked: "its agent died"}
	case mishap == 2:
		act.Exit = &protocol.LaneExit{RefusedUntil: protocol.At(w.now.Add(time.Hour))}
	case mishap == 3:
		act.Escalate = &protocol.Escalation{Class: protocol.ClassTerms, Text: "may I?"}
	case mishap == 4 || mishap == 5:
		act.Ask = &protocol.Letter{To: protocol.Lead, Text: "which?", Assumption: "this"}
	case mishap > 10:
		return
	default:
		act.Done, act.Queue = w.newCommit(lane.Task.ID), w.IntN(4) > 0
	}
	_ = w.try(act)
}

// leadTurn acts only when woken, so a missing wake leaves the plan unfinished.
func (w *world) leadTurn(lead protocol.Act, handover *protocol.Succession, mishap int) {
	act := lead
	switch {
	case w.state.Revision == 0:
		act.Plan = &protocol.Plan{Tasks: w.tasks}
	case handover != nil:
		act.Succession = handover
	case mishap == 0:
		act.LeadDown = &protocol.LeadDown{RefusedUntil: protocol.At(w.now.Add(time.Hour))}
	case mishap == 1:
		act.LeadDown = &protocol.LeadDown{Why: "it died"}
	default:
		if w.state.Wakes(protocol.Lead) {
			w.decide(lead)
		}
		return
	}
	_ = w.try(act)
}

func (w *world) decide(lead protocol.Act) {
	w.read(lead)
	for _, lane := range w.state.Lanes() {
		act := lead
		switch lane.State {
		case protocol.TaskDone:
			act.Merge = lane.Task
		case protocol.TaskBlocked:
			act.Notify = &protocol.Letter{To: lane.Task, Text: "try again"}
		default:
			continue
		}
		w.must(act)
	}
}
