package review

import (
	"cmp"
	"context"
	"errors"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/lead"
	"autodev/sidecar/internal/control/report"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
)

const reportGoalChars = 2000

// Report sums up the run so far. It reads the whole thread, in bounded memory.
func Report(ctx context.Context, run *control.Run) (protocol.Report, error) {
	status, statusErr := run.Status()
	state, stateErr := ledger.Read(run.Run)
	confirmed, confirmedErr := run.ConfirmedFiles()
	memory, memoryErr := run.Memory()
	proofs, proofsErr := Proofs(run.Run, false)
	err := cmp.Or(statusErr, stateErr, confirmedErr, memoryErr, proofsErr)
	if err != nil {
		return protocol.Report{}, err
	}
	summary := report.New(status)
	summary.FullGoal, summary.Base = words.Cut(confirmed[project.GoalFile], reportGoalChars), state.Begin.Base.Head
	summary.Memory, summary.Criteria, summary.Screenshots = memory.Text, proofs.Criteria, proofs.Screenshots
	if state.Checks != nil && state.Checks.Yardstick != nil {
		summary.AddYardstick(*state.Checks.Yardstick, proofs.Justified)
	}
	// The rest is worth reading even if the checkout is gone.
	if diff, err := TeamDiff(ctx, run, protocol.TeamDiffParams{}); err != nil {
		summary.ChangesProblem = err.Error()
	} else {
		summary.Changes, summary.Added, summary.Deleted, summary.LeftOut = diff.Files, diff.Added, diff.Deleted, diff.LeftOut
	}
	if summary.Losses, err = findLosses(ctx, run, state); err != nil {
		summary.LossesProblem = err.Error()
	}
	err = journal.ReadAfter(run.ThreadPath(), 0, func(post protocol.Post) bool {
		summary.Add(post)
		return post.Seq < status.Seq
	})
	err = errors.Join(err, readJournal(run.Run, summary.Journal("")))
	if status.Swarm != nil && err == nil {
		err = addSwarm(ctx, summary, run)
	}
	summary.Risks = view.Risks(summary.Report)
	summary.Markdown = report.Markdown(summary.Report, time.Local)
	return summary.Report, err
}

func addSwarm(ctx context.Context, summary *report.Summary, run *control.Run) error {
	marks, err := lead.Timeline(ctx, run, 0)
	for _, mark := range marks {
		summary.AddMark(mark)
	}
	for _, lane := range run.Lanes() {
		err = errors.Join(err, readJournal(lane, summary.Journal(lane.Name())))
	}
	return errors.Join(err, run.EachAct(ctx, summary.Run, summary.AddAct))
}

func readJournal(run runs.Run, each func(protocol.Entry)) error {
	entries, err := journal.OpenReader[protocol.Entry](run.JournalPath(), 0)
	if err != nil {
		return err
	}
	defer entries.Close()
	for {
		entry, err := entries.Next()
		if entry == nil {
			return err
		}
		each(*entry)
	}
}
