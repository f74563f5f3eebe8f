package rpc

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/jsonrpc2"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
)

// decoding adapts a typed handler. Absent params are the zero value.
func decoding[P, R any](do func(context.Context, P) (R, error)) func(context.Context, []byte) (any, error) {
	return func(ctx context.Context, raw []byte) (any, error) {
		var params P
		if len(raw) > 0 {
			if err := (codec{}).Unmarshal(raw, &params); err != nil {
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
	s.handlers[string(method)] = handler{answer: decoding(do)}
}

// onRun handles a method about the run that its params name.
func onRun[P interface{ About() protocol.Target }, R any](s *session, method protocol.Method[P, R], do func(*control.Run, context.Context, P) (R, error)) {
	handle(s, method, func(ctx context.Context, params P) (none R, err error) {
		run, err := s.open(params.About().Root)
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

type laneParams interface {
	About() protocol.Target
	Task() string
}

// onLogs is onRun for a method that reads the run's logs, or a lane's.
func onLogs[P laneParams, R any](s *session, method protocol.Method[P, R], do func(control.Logs, context.Context, P) (R, error)) {
	onRun(s, method, func(run *control.Run, ctx context.Context, params P) (none R, err error) {
		logs, err := run.Logs(ctx, params.Task())
		if err != nil {
			return none, err
		}
		return do(logs, ctx, params)
	})
}

type itemParams interface {
	About() protocol.Target
	Item() protocol.ItemParams
}

// onItem is onRun for a need, which must be named: the one that is open now may not be the one that the user saw.
func onItem[P itemParams, R any](s *session, method protocol.Method[P, R], do func(*control.Run, context.Context, P) (R, error)) {
	onRun(s, method, func(run *control.Run, ctx context.Context, params P) (none R, err error) {
		if strings.TrimSpace(params.Item().ID) == "" {
			return none, jsonrpc2.NewError(jsonrpc2.InvalidParams, "id is empty; take it from the view's needsYou")
		}
		return do(run, ctx, params)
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
