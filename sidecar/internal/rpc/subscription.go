package rpc

import (
	"context"
	"time"

	"go.lsp.dev/jsonrpc2"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
	"autodev/sidecar/internal/control/view"
)

// maxSubscriptions keeps a client that never unsubscribes from using up the system's watches.
const maxSubscriptions = 64

func (s *session) addSubscriptions() {
	s.handlers[string(protocol.MethodSubscribe)] = handler{inOrder: true, answer: decoding(s.subscribe)}
	s.handlers[string(protocol.MethodUnsubscribe)] = handler{inOrder: true, answer: decoding(
		func(_ context.Context, key protocol.Subscription) (protocol.Empty, error) {
			s.unsubscribe(keyOf(key))
			return protocol.Empty{}, nil
		})}
}

func (s *session) subscribe(ctx context.Context, params protocol.SubscribeParams) (none protocol.Empty, err error) {
	key := keyOf(params.Subscription)
	run, err := s.makeWayFor(key)
	if err != nil {
		return none, err
	}
	if named, err := run.Named(params.Run); err != nil && params.Stay {
		return none, err
	} else if err == nil && (params.Stay || named.AddedID() != "") {
		run = named
	}
	logs, err := follow.Open(ctx, run, params.Lane)
	if err != nil {
		return none, err
	}
	s.subscriptions[key] = s.background(func(ctx context.Context) {
		first := true
		send := func(update protocol.Update) error {
			first = false
			view.Present(params, &update, time.Now())
			// Not ctx, whose end would break off a message and so the connection.
			return s.conn.Notify(s.life, string(protocol.NotifyUpdate), update)
		}
		if err := logs.Subscribe(ctx, params, send); ctx.Err() == nil {
			_ = send(protocol.Update{Subscription: params.Subscription, First: first, Error: err.Error()}) // the client may be what failed
		}
	})
	return none, nil
}

// makeWayFor ends any subscription with the same key, and returns the current run of its root.
func (s *session) makeWayFor(key protocol.Subscription) (*control.Run, error) {
	s.unsubscribe(key)
	if len(s.subscriptions) >= maxSubscriptions {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "a connection has at most %d subscriptions; end one with %s", maxSubscriptions, protocol.MethodUnsubscribe)
	}
	return s.open(key.Root)
}

// keyOf leaves out the run, as a subscription outlasts it.
func keyOf(subscription protocol.Subscription) protocol.Subscription {
	subscription.Run = ""
	return subscription
}

// unsubscribe returns once the subscription has sent its last update.
func (s *session) unsubscribe(key protocol.Subscription) {
	if stop, ok := s.subscriptions[key]; ok {
		stop()
		delete(s.subscriptions, key)
	}
}

// background runs a task until the connection ends, or until stop, which waits for it.
func (s *session) background(task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(s.life)
	done := make(chan struct{})
	s.tasks.Go(func() {
		defer close(done)
		defer cancel()
		task(ctx)
	})
	return func() {
		cancel()
		<-done
	}
}
