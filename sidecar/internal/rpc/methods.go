package rpc

import (
	"context"
	"strings"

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
	onLogs(s, protocol.MethodThread, control.Logs.Thread)
	onLogs(s, protocol.MethodFeed, control.Logs.Feed)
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
	onRun(s, protocol.MethodPrepare, func(run *control.Run, ctx context.Context, p protocol.PrepareParams) (protocol.Opening, error) {
		return run.Prepare(ctx, control.Wish{Goal: p.Goal, Worktree: p.Worktree, Swarm: p.Swarm})
	})
	onRun(s, protocol.MethodRun, func(run *control.Run, ctx context.Context, p protocol.RunParams) (protocol.StartResult, error) {
		return run.Pursue(ctx, control.Wish{Goal: p.Goal, Worktree: p.Worktree}, p.Digest)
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
	s.seeThrough(string(protocol.MethodRun))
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
	s.seeThrough(string(protocol.MethodStart), string(protocol.MethodRelaunch), string(protocol.MethodStop),
		string(protocol.MethodNewRun), string(protocol.MethodMerge))
}

func (s *session) addCheckpoints() {
	onTarget(s, protocol.MethodCheckpoints, (*control.Run).Checkpoints)
	onRun(s, protocol.MethodDiff, func(run *control.Run, ctx context.Context, p protocol.DiffParams) (protocol.CheckpointDiff, error) {
		return run.Diff(ctx, p.Seq, p.Patch)
	})
	onRun(s, protocol.MethodFileContent, func(run *control.Run, ctx context.Context, p protocol.FileParams) (protocol.FileContent, error) {
		return run.FileContent(ctx, p.FileVersion)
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

func handle[P, R any](s *session, method protocol.Method[P, R], do func(context.Context, P) (R, error)) {
	s.handlers[string(method)] = handler{answer: decoding(do)}
}

// onRun handles a method about the run that its params name.
func onRun[P interface{ Folder() string }, R any](s *session, method protocol.Method[P, R], do func(*control.Run, context.Context, P) (R, error)) {
	handle(s, method, func(ctx context.Context, params P) (none R, err error) {
		run, err := s.open(params.Folder())
		if err != nil {
			return none, err
		}
		return do(run, ctx, params)
	})
}

// onTarget is onRun for params that say nothing more.
func onTarget[R any](s *session, method protocol.Method[protocol.Target, R], do func(*control.Run, context.Context) (R, error)) {
	onRun(s, method, func(run *control.Run, ctx context.Context, _ protocol.Target) (R, error) { return do(run, ctx) })
}

type itemParams interface {
	Folder() string
	Item() string
}

// onItem is onRun for a need, which must be named: the one that is open now may not be the one that the user saw.
func onItem[P itemParams, R any](s *session, method protocol.Method[P, R], do func(*control.Run, context.Context, P) (R, error)) {
	onRun(s, method, func(run *control.Run, ctx context.Context, params P) (none R, err error) {
		if strings.TrimSpace(params.Item()) == "" {
			return none, jsonrpc2.NewError(jsonrpc2.InvalidParams, "id is empty; take it from the view's needsYou")
		}
		return do(run, ctx, params)
	})
}

// seeThrough makes methods finish even if they are cancelled or the client
// goes, since half a start, stop or merge is worse than a whole one.
func (s *session) seeThrough(methods ...string) {
	for _, method := range methods {
		answer := s.handlers[method].answer
		s.handlers[method] = handler{answer: func(ctx context.Context, params []byte) (any, error) {
			return answer(context.WithoutCancel(ctx), params)
		}}
	}
}
