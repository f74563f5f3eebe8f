package rpc

import (
	"context"

	"go.lsp.dev/jsonrpc2"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/queue"
)

func (s *session) addQueue() {
	onRun(s, protocol.MethodAddPreview, func(ctx context.Context, run *control.Run, p protocol.AddPreviewParams) (protocol.AddPlan, error) {
		plan, err := planOf(ctx, run, p)
		return plan.AddPlan, err
	})
	onRun(s, protocol.MethodAdd, func(ctx context.Context, run *control.Run, p protocol.AddParams) (protocol.AddResult, error) {
		plan, err := planOf(ctx, run, p.AddPreviewParams)
		if err != nil {
			return protocol.AddResult{}, err
		}
		return queue.Accept(ctx, run, plan, p.Digest, ifSaid(p.NoSandbox))
	})
	onRun(s, protocol.MethodRuns, func(_ context.Context, run *control.Run, p protocol.RunsParams) (protocol.RunList, error) {
		return queue.List(run, pastOf(p.Past))
	})
	onRun(s, protocol.MethodDrop, func(ctx context.Context, run *control.Run, p protocol.Target) (protocol.StopResult, error) {
		if p.Run == "" {
			return protocol.StopResult{}, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "run is empty; take it from %s", protocol.MethodRuns)
		}
		return run.Drop(ctx)
	})
	onRun(s, protocol.MethodResumeQueue, func(ctx context.Context, run *control.Run, p protocol.ResumeQueueParams) (none protocol.Empty, err error) {
		until, err := queue.ParseUntil(p.Until)
		if err != nil {
			return none, err
		}
		return none, queue.Resume(ctx, run, until)
	})
	onTarget(s, protocol.MethodReportAll, func(_ context.Context, run *control.Run) (protocol.QueueReport, error) { return queue.Report(run) })
	s.handlers[string(protocol.MethodSubscribeRuns)] = handler{inOrder: true, answer: decoding(s.subscribeRuns)}
	s.seeThrough(string(protocol.MethodDrop))
}

func planOf(ctx context.Context, run *control.Run, p protocol.AddPreviewParams) (queue.Plan, error) {
	until, err := queue.ParseUntil(p.Until)
	if err != nil {
		return queue.Plan{}, err
	}
	return queue.Prepare(ctx, run, queue.Wish{Goal: p.Goal, Label: p.Label, After: p.After, Swarm: ifSaid(p.Swarm), Until: until, PR: p.PR})
}

func pastOf(asked *int) int {
	if asked == nil {
		return protocol.PastRuns
	}
	return *asked
}

func (s *session) subscribeRuns(_ context.Context, params protocol.SubscribeRunsParams) (none protocol.Empty, err error) {
	key := keyOf(params.Subscription)
	run, err := s.makeWayFor(key)
	if err != nil {
		return none, err
	}
	s.subscriptions[key] = s.background(func(ctx context.Context) {
		send := func(update protocol.RunsUpdate) error {
			update.Subscription = params.Subscription
			return s.conn.Notify(s.life, string(protocol.NotifyRuns), update)
		}
		err := queue.Follow(ctx, run, pastOf(params.Past), func(list protocol.RunList) error { return send(protocol.RunsUpdate{List: &list}) })
		if ctx.Err() == nil {
			_ = send(protocol.RunsUpdate{Error: err.Error()}) // the client may be what failed
		}
	})
	return none, nil
}
