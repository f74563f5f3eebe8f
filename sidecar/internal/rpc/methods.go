package rpc

import (
	"context"
	"time"

	"go.lsp.dev/jsonrpc2"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
)

// To add a method, declare it in shared/protocol, run `go generate ./shared/...`,
// give it a line here and a row in docs/protocol.md.
func (s *session) addMethods() {
	s.addSubscriptions()
	s.addWatching()
	s.addOpening()
	s.addSteering()
	s.addStartAndStop()
	s.addCheckpoints()
	s.addCapacity()
	s.addSwarm()
}

func (s *session) addWatching() {
	handle(s, protocol.MethodInfo, func(context.Context, protocol.Empty) (protocol.ServerInfo, error) { return s.info(), nil })
	onRun(s, protocol.MethodStatus, func(run *control.Run, _ context.Context, p protocol.StatusParams) (protocol.RunView, error) {
		view, err := run.Status()
		if err == nil && p.LeftBehind {
			view.LeftBehind, err = run.LeftBehind()
		}
		return view, err
	})
	onLogs(s, protocol.MethodThread, func(logs control.Logs, _ context.Context, p protocol.PageParams) (protocol.PostPage, error) {
		return logs.Thread(p)
	})
	onLogs(s, protocol.MethodFeed, func(logs control.Logs, _ context.Context, p protocol.PageParams) (protocol.EventPage, error) {
		return logs.Feed(p)
	})
	onTarget(s, protocol.MethodMemory, func(run *control.Run, _ context.Context) (protocol.MemoryView, error) { return run.Memory() })
	onTarget(s, protocol.MethodChanged, (*control.Run).Changed)
	onTarget(s, protocol.MethodReport, (*control.Run).Report)
}

func (s *session) addOpening() {
	onTarget(s, protocol.MethodDoctor, func(run *control.Run, ctx context.Context) (protocol.Diagnosis, error) {
		return run.Doctor(ctx), ctx.Err()
	})
	onTarget(s, protocol.MethodInit, (*control.Run).Init)
	onTarget(s, protocol.MethodGoal, func(run *control.Run, _ context.Context) (protocol.GoalView, error) { return run.Goal() })
	onRun(s, protocol.MethodSetGoal, func(run *control.Run, _ context.Context, p protocol.GoalParams) (protocol.Empty, error) {
		return protocol.Empty{}, run.SetGoal(p.Text)
	})
	onRun(s, protocol.MethodPrepare, func(run *control.Run, ctx context.Context, p protocol.PrepareParams) (protocol.StartPlan, error) {
		return run.Prepare(ctx, control.Wish{Goal: p.Goal, Worktree: p.Worktree, Swarm: p.Swarm})
	})
	onRun(s, protocol.MethodRun, func(run *control.Run, ctx context.Context, p protocol.RunParams) (protocol.StartResult, error) {
		return run.Pursue(ctx, control.Wish{Goal: p.Goal, Worktree: p.Worktree, Swarm: p.Swarm}, p.Digest, p.Until)
	})
	onTarget(s, protocol.MethodProposal, (*control.Run).Proposal)
	onRun(s, protocol.MethodConfirm, func(run *control.Run, _ context.Context, p protocol.ConfirmParams) (protocol.Empty, error) {
		return protocol.Empty{}, run.Confirm(p.Digest)
	})
	handle(s, protocol.MethodDemo, func(ctx context.Context, _ protocol.Empty) (protocol.Target, error) {
		return s.demo.begin(ctx, s.NewDemo)
	})
	handle(s, protocol.MethodEndDemo, func(ctx context.Context, _ protocol.Empty) (protocol.Empty, error) {
		return protocol.Empty{}, s.demo.end(ctx)
	})
}

func (s *session) addSteering() {
	onRun(s, protocol.MethodSend, func(run *control.Run, ctx context.Context, p protocol.SendParams) (protocol.Receipt, error) {
		return run.Send(ctx, p.Text, p.To)
	})
	onItem(s, protocol.MethodApprove, func(run *control.Run, ctx context.Context, p protocol.ApproveParams) (protocol.Receipt, error) {
		return run.Approve(ctx, p.ID, p.Reason, p.ForRun)
	})
	onItem(s, protocol.MethodDeny, func(run *control.Run, ctx context.Context, p protocol.DenyParams) (protocol.Receipt, error) {
		return run.Deny(ctx, p.ID, p.Reason)
	})
	onItem(s, protocol.MethodAnswer, func(run *control.Run, ctx context.Context, p protocol.AnswerParams) (protocol.Receipt, error) {
		return run.Answer(ctx, p.ID, p.Text)
	})
	onItem(s, protocol.MethodHold, func(run *control.Run, ctx context.Context, p protocol.ItemParams) (protocol.Receipt, error) {
		return run.Hold(ctx, p.ID)
	})
	onItem(s, protocol.MethodRelease, func(run *control.Run, ctx context.Context, p protocol.ItemParams) (protocol.Receipt, error) {
		return run.Release(ctx, p.ID)
	})
	s.seeThrough(string(protocol.MethodSend), string(protocol.MethodApprove), string(protocol.MethodDeny), string(protocol.MethodAnswer))
}

func (s *session) addStartAndStop() {
	onTarget(s, protocol.MethodStart, (*control.Run).Start)
	onTarget(s, protocol.MethodRelaunch, (*control.Run).Relaunch)
	onTarget(s, protocol.MethodPause, (*control.Run).Pause)
	onRun(s, protocol.MethodPauseAt, func(run *control.Run, ctx context.Context, p protocol.PauseAtParams) (protocol.Receipt, error) {
		at, err := control.ParseUntil(p.Until, time.Now())
		if err != nil {
			return protocol.Receipt{}, err
		}
		return run.PauseAt(ctx, at)
	})
	onTarget(s, protocol.MethodResume, (*control.Run).Resume)
	onTarget(s, protocol.MethodStop, (*control.Run).Stop)
	onTarget(s, protocol.MethodNewRunPreview, func(run *control.Run, ctx context.Context) (protocol.NewRunPreview, error) {
		worktree, err := run.WorktreeFate(ctx)
		return protocol.NewRunPreview{Worktree: worktree}, err
	})
	onTarget(s, protocol.MethodNewRun, (*control.Run).NewRun)
	onRun(s, protocol.MethodMergePreview, func(run *control.Run, ctx context.Context, p protocol.MergeParams) (protocol.BaselineView, error) {
		return run.MergePlan(ctx, p.Branch)
	})
	onRun(s, protocol.MethodMerge, func(run *control.Run, ctx context.Context, p protocol.MergeParams) (protocol.MergeResult, error) {
		return run.Merge(ctx, p.Branch)
	})
	s.seeThrough(string(protocol.MethodRelaunch), string(protocol.MethodStop))
}

func (s *session) addCheckpoints() {
	onTarget(s, protocol.MethodCheckpoints, (*control.Run).Checkpoints)
	onLogs(s, protocol.MethodDiff, control.Logs.Diff)
	onLogs(s, protocol.MethodFileContent, func(logs control.Logs, ctx context.Context, p protocol.FileParams) (protocol.FileContent, error) {
		return logs.FileContent(ctx, p.FileVersion)
	})
	onTarget(s, protocol.MethodQuiesce, func(run *control.Run, ctx context.Context) (protocol.Empty, error) {
		return protocol.Empty{}, run.Quiesce(ctx)
	})
	onRun(s, protocol.MethodRestorePreview, func(run *control.Run, ctx context.Context, p protocol.RestorePreviewParams) (protocol.RestorePreview, error) {
		return run.PreviewRestore(ctx, p.RestoreTarget)
	})
	onRun(s, protocol.MethodRestore, func(run *control.Run, ctx context.Context, p protocol.RestoreParams) (protocol.RestoreResult, error) {
		// Params that were left out would otherwise mean "back to the run's start, unseen".
		if p.Digest == "" {
			return protocol.RestoreResult{}, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "digest is empty; take it from %s", protocol.MethodRestorePreview)
		}
		return run.Restore(ctx, p.RestoreTarget, p.Digest)
	})
	onTarget(s, protocol.MethodPrunePreview, (*control.Run).Prunable)
	onTarget(s, protocol.MethodPrune, (*control.Run).Prune)
}

func (s *session) addCapacity() {
	onTarget(s, protocol.MethodCapacity, func(run *control.Run, ctx context.Context) ([]protocol.Capacity, error) {
		return run.Capacity(ctx, "", "")
	})
	onTarget(s, protocol.MethodAccounts, func(run *control.Run, _ context.Context) ([]protocol.Account, error) { return run.Accounts() })
	onTarget(s, protocol.MethodLeases, func(run *control.Run, _ context.Context) ([]protocol.Lease, error) { return run.Leases() })
}

func (s *session) addSwarm() {
	onTarget(s, protocol.MethodLanes, (*control.Run).Lanes)
	onTarget(s, protocol.MethodLead, (*control.Run).Lead)
	onRun(s, protocol.MethodTimeline, func(run *control.Run, ctx context.Context, p protocol.TimelineParams) ([]protocol.Mark, error) {
		return run.Timeline(ctx, p.Skip)
	})
	onRun(s, protocol.MethodHandover, func(run *control.Run, ctx context.Context, p protocol.HandoverParams) (protocol.LeadView, error) {
		return run.Handover(ctx, p.Name)
	})
	onTarget(s, protocol.MethodTakeover, (*control.Run).Takeover)
	onTarget(s, protocol.MethodReleaseLead, (*control.Run).ReleaseLead)
}
