package control

import (
	"context"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/report"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/words"
)

const reportGoalChars = 2000

// Report sums up the run so far. It reads the whole thread, in bounded memory.
func (r *Run) Report(ctx context.Context) (protocol.Report, error) {
	view, err := r.Status()
	if err != nil {
		return protocol.Report{}, err
	}
	state, err := ledger.Read(r.Run)
	if err != nil {
		return protocol.Report{}, err
	}
	confirmed, err := r.confirmed()
	if err != nil {
		return protocol.Report{}, err
	}
	summary := report.New(view)
	summary.FullGoal, summary.Base = words.Cut(confirmed[project.GoalFile], reportGoalChars), state.Begin.Base.Head
	if summary.Memory, err = r.Project.ReadMemory(); err != nil {
		return protocol.Report{}, err
	}
	// The rest is worth reading even if the checkout is gone.
	changes, err := r.Changed(ctx)
	if summary.Changes = append(summary.Changes, changes...); err != nil {
		summary.ChangesProblem = err.Error()
	}
	err = journal.ReadAfter(r.ThreadPath(), 0, func(post protocol.Post) bool {
		summary.Add(post)
		return post.Seq < view.Seq
	})
	if view.Swarm != nil && err == nil {
		err = r.eachAct(ctx, view.Run, summary.AddAct)
	}
	summary.Markdown = report.Markdown(summary.Report, time.Local)
	return summary.Report, err
}
