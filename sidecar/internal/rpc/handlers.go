package rpc

import (
	"context"
	"fmt"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	lsp "go.lsp.dev/protocol"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
	"autodev/sidecar/internal/control/view"
)

// decoding adapts a typed handler. Absent params are the zero value.
func decoding[P, R any](do func(context.Context, P) (R, error)) func(context.Context, []byte) (any, error) {
	return func(ctx context.Context, raw []byte) (any, error) {
		var params P
		if len(raw) > 0 {
			if err := lsp.Unmarshal(raw, &params); err != nil {
				return nil, fmt.Errorf("%w: %w", jsonrpc2.ErrInvalidParams, err)
			}
		}
		return do(ctx, params)
	}
}

// inOrder handles a message before the next one is read.
func inOrder[P any](s *session, method string, do func(P) error) {
	s.handlers[method] = handler{inOrder: true, answer: decoding(func(_ context.Context, params P) (any, error) {
		return nil, do(params)
	})}
}

func handle[P, R any](s *session, method protocol.Method[P, R], do func(context.Context, P) (R, error)) {
	s.handlers[string(method)] = handler{answer: decoding(func(ctx context.Context, params P) (any, error) {
		result, err := do(ctx, params)
		if err == nil {
			view.Present(params, &result, time.Now())
		}
		return result, err
	})}
}

// onRun handles a method about the run that its params name.
func onRun[P interface{ About() protocol.Target }, R any](s *session, method protocol.Method[P, R], do func(context.Context, *control.Run, P) (R, error)) {
	handle(s, method, func(ctx context.Context, params P) (none R, err error) {
		run, err := s.open(params.About().Root)
		if err == nil {
			run, err = run.Named(params.About().Run)
		}
		if err != nil {
			return none, err
		}
		result, err := do(ctx, run, params)
		return result, run.Explain(err)
	})
}

// onTarget is onRun for params that say nothing more.
func onTarget[R any](s *session, method protocol.Method[protocol.Target, R], do func(context.Context, *control.Run) (R, error)) {
	onRun(s, method, func(ctx context.Context, run *control.Run, _ protocol.Target) (R, error) { return do(ctx, run) })
}

// ofRun adapts one of a run's own methods.
func ofRun[R any](do func(*control.Run, context.Context) (R, error)) func(context.Context, *control.Run) (R, error) {
	return func(ctx context.Context, run *control.Run) (R, error) { return do(run, ctx) }
}

// submitting handles a request that has nothing but its kind.
func submitting(kind protocol.RequestKind) func(context.Context, *control.Run) (protocol.Receipt, error) {
	return func(ctx context.Context, run *control.Run) (protocol.Receipt, error) {
		return run.Submit(ctx, protocol.Request{Kind: kind})
	}
}

type laneParams interface {
	About() protocol.Target
	Task() string
}

// onLogs is onRun for a method that reads the run's logs, or a lane's.
func onLogs[P laneParams, R any](s *session, method protocol.Method[P, R], do func(context.Context, follow.Logs, P) (R, error)) {
	onRun(s, method, func(ctx context.Context, run *control.Run, params P) (none R, err error) {
		logs, err := follow.Open(ctx, run, params.Task())
		if err != nil {
			return none, err
		}
		return do(ctx, logs, params)
	})
}

type itemParams interface {
	About() protocol.Target
	Item() protocol.ItemParams
}

// onItem submits a request about a need, which must be named: the one that is open now may not be the one that the user saw.
func onItem[P itemParams](s *session, method protocol.Method[P, protocol.Receipt], ask func(P) protocol.Request) {
	onRun(s, method, func(ctx context.Context, run *control.Run, params P) (protocol.Receipt, error) {
		request, item := ask(params), params.Item()
		if request.Item, request.Digest = item.ID, item.Digest; strings.TrimSpace(item.ID) == "" {
			return protocol.Receipt{}, jsonrpc2.NewError(jsonrpc2.InvalidParams, "id is empty; take it from the view's needsYou")
		}
		return run.Submit(ctx, request)
	})
}

// seeThrough makes methods finish even if they are cancelled or the client
// goes, since they take effect as soon as they are asked for.
func (s *session) seeThrough(methods ...string) {
	for _, method := range methods {
		answer := s.handlers[method].answer
		s.handlers[method] = handler{answer: func(ctx context.Context, params []byte) (any, error) {
			return answer(context.WithoutCancel(ctx), params)
		}}
	}
}
