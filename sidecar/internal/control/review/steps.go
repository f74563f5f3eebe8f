package review

import (
	"context"
	"errors"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/swarm/plan"
)

// doer is who took a step.
type doer int

const (
	byTeam doer = iota
	// byUser is a change while the run was stopped or asleep.
	byUser
	// byTool is a change by a check or a worktree's set-up.
	byTool
	// byMerge is a swarm's task that has landed. Its step has commits and no trees.
	byMerge
)

// step is a stretch of a run in which one doer changed the files.
type step struct {
	by       doer
	from, to protocol.Snapshot
}

// landing is a task's merge, as a step, and when it landed.
type landing struct {
	step
	at protocol.Time
}

// trail is the steps that lead from a run's start to the files as it last saw them.
type trail struct {
	steps []step
	// The team's latest step is still open, from since to seen.
	since, seen protocol.Snapshot
}

func (t trail) closed() []step {
	if t.since.Tree == t.seen.Tree && t.since.Head == t.seen.Head {
		return slices.Clip(t.steps)
	}
	return append(slices.Clip(t.steps), step{byTeam, t.since, t.seen})
}

// then ends the team's step, as someone else has made the files what they are now.
func (t trail) then(by doer, now protocol.Snapshot) trail {
	if now.Tree == t.seen.Tree && now.Head == t.seen.Head {
		return t
	}
	return trail{append(t.closed(), step{by, t.seen, now}), now, now}
}

// retracer folds a run's records into its trail.
type retracer struct {
	trail
	// stopped lasts from a stop until the run does something, and unseen from a turn's launch until its files are seen.
	stopped, unseen bool
	// atCheckpoint and beforeRestore are what a restore and its undoing go back to.
	atCheckpoint  map[int64]trail
	beforeRestore trail
}

func (r *retracer) see(files protocol.Snapshot) { r.seen, r.unseen = files, false }

func (r *retracer) addEntry(entry protocol.Entry) {
	switch {
	case entry.Launch != nil:
		r.stopped, r.unseen = false, true
	case entry.Checks != nil:
		r.stopped = false
	case entry.Status != nil && entry.Status.Snapshot.Tree != "":
		r.addOthers(byUser, entry.Status.Snapshot)
		r.stopped = true
	case entry.Found != nil:
		r.addOthers(byUser, *entry.Found)
	case entry.Rebase != nil && r.stopped:
		r.addOthers(byUser, entry.Rebase.Snapshot)
	case entry.Rebase != nil:
		r.addOthers(byTool, entry.Rebase.Snapshot)
	}
}

// addOthers gives the change to the team if a turn has ended unseen, as its files cannot be told from anyone else's.
func (r *retracer) addOthers(by doer, now protocol.Snapshot) {
	if r.unseen {
		r.see(now)
	}
	r.trail = r.then(by, now)
}

func (r *retracer) addPost(post protocol.Post) {
	switch target := post.Restored; {
	case target != nil:
		back := r.atCheckpoint[target.Seq]
		if target.Undo {
			back = r.beforeRestore
		} else if target.Ignored {
			back = r.trail
		}
		r.beforeRestore, r.trail, r.unseen = r.trail, back.then(byUser, post.Snapshot), false
	case post.Snapshot.Tree != "":
		turnGoesOn := post.From == protocol.System && r.unseen
		r.see(post.Snapshot)
		r.unseen = turnGoesOn
	}
	if post.Checkpoint {
		r.atCheckpoint[post.Seq] = r.trail
	}
}

// retrace lists the steps, oldest first. Those that a restore has taken back are not among them.
func (h *history) retrace(landings []landing) ([]step, error) {
	start := trail{since: h.state.Begin.Base, seen: h.state.Begin.Base}
	r := retracer{trail: start, atCheckpoint: map[int64]trail{0: start}}
	entries, err := journal.OpenReader[protocol.Entry](h.logs.JournalPath(), 0)
	if err != nil {
		return nil, err
	}
	defer entries.Close()
	entry, entriesErr := entries.Next()
	catchUp := func(isEarlierEntry func(protocol.Entry) bool, isEarlierLanding func(landing) bool) {
		for ; entry != nil && isEarlierEntry(*entry); entry, entriesErr = entries.Next() {
			r.addEntry(*entry)
		}
		for ; len(landings) > 0 && isEarlierLanding(landings[0]); landings = landings[1:] {
			r.steps = append(slices.Clip(r.steps), landings[0].step)
		}
	}
	lastSeq, err := h.logs.Thread().Each(0, func(post protocol.Post) error {
		catchUp(func(e protocol.Entry) bool { return e.After < post.Seq }, func(l landing) bool { return !l.at.After(post.TS.Time) })
		r.addPost(post)
		return nil
	})
	catchUp(func(e protocol.Entry) bool { return e.After <= lastSeq }, func(landing) bool { return true })
	return r.closed(), errors.Join(err, entriesErr)
}

// readSwarm lists the tasks that a swarm has merged in this repository, and in others.
func (w *teamWork) readSwarm(ctx context.Context) (landings []landing, elsewhere []protocol.LeftOut, err error) {
	run := w.logs.Owner
	if _, err := run.ReadSwarm(ctx); errors.Is(err, control.ErrNoSwarm) {
		return nil, nil, nil
	}
	var swarm plan.State
	err = run.EachAct(ctx, w.state.Begin.Run, func(act protocol.Act) {
		marks := len(swarm.Timeline)
		swarm.Apply(act)
		for _, mark := range swarm.Timeline[marks:] {
			switch task := swarm.Task(mark.Task); {
			case mark.Kind != protocol.MarkMerged, task.Result == "":
			case task.Repo != "":
				elsewhere = append(elsewhere, protocol.LeftOut{Path: task.Repo, Why: "is another repository, where the task " + task.ID + " has merged"})
			default:
				landings = append(landings, landing{step{byMerge, protocol.Snapshot{Head: task.Base}, protocol.Snapshot{Head: task.Result}}, mark.TS})
			}
		}
	})
	w.allowed = swarm.Allowed
	return landings, elsewhere, err
}
