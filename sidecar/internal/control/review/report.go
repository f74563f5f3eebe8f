package review

import (
	"context"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/report"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/words"
)

const reportGoalChars = 2000

// Report sums up the run so far. It reads the whole thread, in bounded memory.
func Report(ctx context.Context, run *control.Run) (protocol.Report, error) {
	view, err := run.Status()
	if err != nil {
		return protocol.Report{}, err
	}
	state, err := ledger.Read(run.Run)
	if err != nil {
		return protocol.Report{}, err
	}
	confirmed, err := run.ConfirmedFiles()
	if err != nil {
		return protocol.Report{}, err
	}
	summary := report.New(view)
	summary.FullGoal, summary.Base = words.Cut(confirmed[project.GoalFile], reportGoalChars), state.Begin.Base.Head
	memory, err := run.Memory()
	if summary.Memory = memory.Text; err != nil {
		return protocol.Report{}, err
	}
	// The rest is worth reading even if the checkout is gone.
	changes, err := Changed(ctx, run)
	if summary.Changes = append(summary.Changes, changes...); err != nil {
		summary.ChangesProblem = err.Error()
	}
	if summary.Losses, err = findLosses(ctx, run, state); err != nil {
		summary.LossesProblem = err.Error()
	}
	err = journal.ReadAfter(run.ThreadPath(), 0, func(post protocol.Post) bool {
		summary.Add(post)
		return post.Seq < view.Seq
	})
	if view.Swarm != nil && err == nil {
		err = run.EachAct(ctx, view.Run, summary.AddAct)
	}
	summary.Markdown = report.Markdown(summary.Report, time.Local)
	return summary.Report, err
}
