package review

import (
	"context"
	"errors"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/swarm/plan"
)

// landing is a task's merge, as a step, and when it landed.
type landing struct {
	step
	at protocol.Time
}

// swarmWork is what a swarm's log says of its work. It is zero for any other run.
type swarmWork struct {
	landings []landing
	// allowed holds the IDs of the credentials that the user has let through.
	allowed []string
	// elsewhere names the tasks that merged in other repositories.
	elsewhere []protocol.LeftOut
}

func (h *history) readSwarm(ctx context.Context) (work swarmWork, err error) {
	run := h.logs.Owner
	if _, err := control.ReadSwarm(ctx, run, func(*plan.State) bool { return true }); errors.Is(err, control.ErrNoSwarm) {
		return work, nil
	}
	var swarm plan.State
	marks := 0
	err = run.EachAct(ctx, h.state.Begin.Run, func(act protocol.Act) {
		swarm.Apply(act)
		for _, mark := range swarm.Timeline[marks:] {
			if task := swarm.Task(mark.Task); mark.Kind != protocol.MarkMerged || task.Result == "" {
				continue
			} else if task.Repo != "" {
				work.elsewhere = append(work.elsewhere, protocol.LeftOut{Path: task.Repo, Why: "is another repository, where the task " + task.ID + " has merged"})
			} else {
				merge := step{byMerge, protocol.Snapshot{Head: task.Base}, protocol.Snapshot{Head: task.Result}}
				work.landings = append(work.landings, landing{merge, mark.TS})
			}
		}
		marks = len(swarm.Timeline)
	})
	work.allowed = swarm.Allowed
	return work, err
}
