package rpc

import (
	"context"
	"fmt"
	"time"

	"go.lsp.dev/jsonrpc2"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
	"autodev/sidecar/internal/control/lead"
	"autodev/sidecar/internal/control/queue"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
)

// To add a method, declare it in shared/protocol, run `go generate ./shared/...`,
// give it a line here and a row in docs/reference/protocol.md.
func (s *session) addMethods() {
	s.addSubscriptions()
	s.addQueue()
	s.addPhone()

	// Watching a run.
	handle(s, protocol.MethodInfo, func(context.Context, protocol.Empty) (protocol.ServerInfo, error) { return s.info(), nil })
	onRun(s, protocol.MethodStatus, func(_ context.Context, run *control.Run, p protocol.StatusParams) (protocol.RunView, error) {
		view, err := run.Status()
		if err == nil && p.LeftBehind {
			view.LeftBehind, err = run.LeftBehind()
		}
		return view, err
	})
	onLogs(s, protocol.MethodThread, func(_ context.Context, logs follow.Logs, p protocol.PageParams) (protocol.PostPage, error) {
		posts, last, err := logs.Thread().Page(p)
		return protocol.PostPage{Posts: posts, Last: last}, err
	})
	onLogs(s, protocol.MethodFeed, func(_ context.Context, logs follow.Logs, p protocol.PageParams) (protocol.EventPage, error) {
		events, last, err := logs.Feed().Page(p)
		return protocol.EventPage{Events: events, Last: last}, err
	})
	onTarget(s, protocol.MethodMemory, func(_ context.Context, run *control.Run) (protocol.MemoryView, error) { return run.Memory() })
	onTarget(s, protocol.MethodChanged, review.Changed)
	onTarget(s, protocol.MethodReport, review.Report)
	onRun(s, protocol.MethodScreenshot, review.Screenshot)

	// From a goal to a started run.
	onTarget(s, protocol.MethodDoctor, setup.Doctor)
	onTarget(s, protocol.MethodInit, setup.Init)
	onTarget(s, protocol.MethodGoal, func(_ context.Context, run *control.Run) (protocol.GoalView, error) { return setup.Goal(run) })
	onRun(s, protocol.MethodSetGoal, func(_ context.Context, run *control.Run, p protocol.GoalParams) (protocol.Empty, error) {
		return protocol.Empty{}, setup.SetGoal(run, p.Text)
	})
	onRun(s, protocol.MethodPrepare, func(ctx context.Context, run *control.Run, p protocol.PrepareParams) (protocol.StartPlan, error) {
		return setup.Prepare(ctx, run, requestOf(p))
	})
	onRun(s, protocol.MethodRun, func(ctx context.Context, run *control.Run, p protocol.RunParams) (none protocol.RunResult, err error) {
		request := requestOf(p.PrepareParams)
		request.NoSandbox = ifSaid(p.NoSandbox)
		if request.Until, err = queue.ParseUntil(p.Until); err != nil {
			return none, err
		}
		return pursue(ctx, run, request, p.Digest)
	})
	onTarget(s, protocol.MethodProposal, setup.Propose)
	onRun(s, protocol.MethodConfirm, func(ctx context.Context, run *control.Run, p protocol.ConfirmParams) (protocol.ArchiveResult, error) {
		return setup.Confirm(ctx, run, p.Digest, ifSaid(p.NoSandbox))
	})
	s.seeThrough(string(protocol.MethodConfirm))
	handle(s, protocol.MethodDemo, func(ctx context.Context, _ protocol.Empty) (protocol.Target, error) {
		return s.demo.begin(ctx, s.NewDemo)
	})
	handle(s, protocol.MethodEndDemo, func(ctx context.Context, _ protocol.Empty) (protocol.Empty, error) {
		return protocol.Empty{}, s.demo.end(ctx)
	})

	// Steering.
	onRun(s, protocol.MethodSend, func(ctx context.Context, run *control.Run, p protocol.SendParams) (protocol.Receipt, error) {
		return run.Submit(ctx, protocol.Request{Kind: protocol.RequestMessage, Text: view.Message(p.Text, p.Comments), To: p.To, Now: p.Now})
	})
	onRun(s, protocol.MethodSendNow, func(ctx context.Context, run *control.Run, p protocol.SendNowParams) (protocol.Receipt, error) {
		if p.ID == "" {
			return protocol.Receipt{}, jsonrpc2.NewError(jsonrpc2.InvalidParams, "id is empty; take it from the view's queued")
		}
		return run.SendNow(ctx, p.ID)
	})
	onItem(s, protocol.MethodApprove, func(p protocol.ApproveParams) protocol.Request {
		return protocol.Request{Kind: protocol.RequestApprove, Text: p.Reason, ForRun: p.ForRun, Keep: p.Keep}
	})
	onItem(s, protocol.MethodDeny, func(p protocol.DenyParams) protocol.Request {
		return protocol.Request{Kind: protocol.RequestDeny, Text: p.Reason}
	})
	onItem(s, protocol.MethodAnswer, func(p protocol.AnswerParams) protocol.Request {
		return protocol.Request{Kind: protocol.RequestAnswer, Text: p.Text}
	})
	onItem(s, protocol.MethodHold, func(protocol.ItemParams) protocol.Request { return protocol.Request{Kind: protocol.RequestHold} })
	onItem(s, protocol.MethodRelease, func(protocol.ItemParams) protocol.Request { return protocol.Request{Kind: protocol.RequestRelease} })
	onItem(s, protocol.MethodDismiss, func(protocol.ItemParams) protocol.Request { return protocol.Request{Kind: protocol.RequestDismiss} })
	s.seeThrough(string(protocol.MethodSend), string(protocol.MethodSendNow), string(protocol.MethodApprove), string(protocol.MethodDeny), string(protocol.MethodAnswer))

	// Starting and stopping.
	onTarget(s, protocol.MethodStart, ofRun((*control.Run).Start))
	onTarget(s, protocol.MethodRelaunch, queue.Relaunch)
	onTarget(s, protocol.MethodPause, submitting(protocol.RequestPause))
	onRun(s, protocol.MethodPauseAt, func(ctx context.Context, run *control.Run, p protocol.PauseAtParams) (protocol.Receipt, error) {
		at, err := setup.ParsePauseAt(p.Until, time.Now())
		if err != nil {
			return protocol.Receipt{}, err
		}
		return run.Submit(ctx, protocol.Request{Kind: protocol.RequestDeadline, Until: protocol.At(at)})
	})
	onTarget(s, protocol.MethodResume, submitting(protocol.RequestResume))
	onTarget(s, protocol.MethodStop, ofRun((*control.Run).Stop))
	onTarget(s, protocol.MethodNewRunPreview, func(ctx context.Context, run *control.Run) (protocol.NewRunPreview, error) {
		worktree, err := run.WorktreeFate(ctx)
		return protocol.NewRunPreview{Worktree: worktree}, err
	})
	onTarget(s, protocol.MethodNewRun, ofRun((*control.Run).NewRun))
	onRun(s, protocol.MethodMergePreview, func(ctx context.Context, run *control.Run, p protocol.MergeParams) (protocol.MergePreview, error) {
		return review.PreviewMerge(ctx, run, p.Branch)
	})
	onRun(s, protocol.MethodMerge, func(ctx context.Context, run *control.Run, p protocol.MergeParams) (protocol.MergeResult, error) {
		return review.Merge(ctx, run, p.Branch, p.Allow)
	})
	s.seeThrough(string(protocol.MethodRelaunch), string(protocol.MethodStop))

	// Checkpoints.
	onTarget(s, protocol.MethodCheckpoints, review.Checkpoints)
	onLogs(s, protocol.MethodDiff, review.Diff)
	onRun(s, protocol.MethodTeamDiff, review.TeamDiff)
	onRun(s, protocol.MethodBranchPreview, review.PreviewBranch)
	onRun(s, protocol.MethodBranch, review.Branch)
	onLogs(s, protocol.MethodFileContent, func(ctx context.Context, logs follow.Logs, p protocol.FileParams) (protocol.FileContent, error) {
		return review.FileContent(ctx, logs, p.FileVersion)
	})
	onTarget(s, protocol.MethodQuiesce, func(ctx context.Context, run *control.Run) (protocol.Empty, error) {
		return protocol.Empty{}, review.Quiesce(ctx, run)
	})
	onRun(s, protocol.MethodRestorePreview, func(ctx context.Context, run *control.Run, p protocol.RestorePreviewParams) (protocol.RestorePreview, error) {
		return review.PreviewRestore(ctx, run, p.RestoreTarget)
	})
	onRun(s, protocol.MethodRestore, func(ctx context.Context, run *control.Run, p protocol.RestoreParams) (protocol.RestoreResult, error) {
		// Params that were left out would otherwise mean "back to the run's start, unseen".
		if p.Digest == "" {
			return protocol.RestoreResult{}, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "digest is empty; take it from %s", protocol.MethodRestorePreview)
		}
		return review.Restore(ctx, run, p.RestoreTarget, p.Digest)
	})
	onTarget(s, protocol.MethodPrunePreview, review.Prunable)
	onTarget(s, protocol.MethodPrune, review.Prune)

	// Accounts.
	onTarget(s, protocol.MethodCapacity, func(ctx context.Context, run *control.Run) ([]protocol.Capacity, error) {
		return run.Machine().Measure(ctx, "", "")
	})
	onRun(s, protocol.MethodRetry, func(ctx context.Context, run *control.Run, p protocol.RetryParams) (protocol.StartResult, error) {
		return run.Retry(ctx, p.Account)
	})
	onTarget(s, protocol.MethodAccounts, func(_ context.Context, run *control.Run) ([]protocol.Account, error) { return run.Machine().List() })
	onTarget(s, protocol.MethodLeases, func(_ context.Context, run *control.Run) ([]protocol.Lease, error) { return run.Machine().Leases() })

	// Swarms.
	onTarget(s, protocol.MethodLanes, lead.Lanes)
	onTarget(s, protocol.MethodLead, lead.Record)
	onRun(s, protocol.MethodTimeline, func(ctx context.Context, run *control.Run, p protocol.TimelineParams) ([]protocol.Mark, error) {
		return lead.Timeline(ctx, run, p.Skip)
	})
	onRun(s, protocol.MethodHandover, func(ctx context.Context, run *control.Run, p protocol.HandoverParams) (protocol.LeadView, error) {
		return lead.Handover(ctx, run, p.Name)
	})
	onTarget(s, protocol.MethodTakeover, lead.Takeover)
	onTarget(s, protocol.MethodReleaseLead, lead.Release)
}

// pursue has a start that fails say what the archive before it has kept, as no later request would.
func pursue(ctx context.Context, run *control.Run, request setup.Request, digest string) (protocol.RunResult, error) {
	result, err := setup.Pursue(ctx, run, request, digest, nil)
	if kept := view.Kept(result.Archived); err != nil && kept != nil {
		err = fmt.Errorf("%w\n%s", err, summary(protocol.Screen{Sections: kept}))
	}
	return result, err
}

func requestOf(p protocol.PrepareParams) setup.Request {
	return setup.Request{Goal: p.Goal, Worktree: p.Worktree, Swarm: ifSaid(p.Swarm)}
}

// ifSaid is nil for false, which a client cannot tell from a param that it left out.
func ifSaid(yes bool) *bool {
	if !yes {
		return nil
	}
	return &yes
}
