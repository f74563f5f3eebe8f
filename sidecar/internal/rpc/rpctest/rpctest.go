// Package rpctest is a language client for tests.
package rpctest

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
)

// patience bounds every wait, so that a test fails instead of hanging.
const patience = hang.Wait

// Client records what a server sends of its own accord.
type Client struct {
	Conn jsonrpc2.Conn
	// Answers holds the results of the server's next requests; without one, it gets null.
	Answers chan any

	t     testing.TB
	heard chan message
}

type message struct {
	method string
	params []byte
}

// Connect speaks to a server through its output and input. Closing Conn closes its input.
func Connect(t testing.TB, from io.ReadCloser, to io.WriteCloser) *Client {
	c := &Client{t: t, heard: make(chan message, 1<<16), Answers: make(chan any, 1)}
	c.Conn = jsonrpc2.NewConn(jsonrpc2.NewStream(pipes{from, to}))
	c.Conn.Go(context.Background(), func(_ context.Context, request *jsonrpc2.Request) (answer any, _ error) {
		request = request.Clone()
		if request.IsCall() && len(request.Params()) > 0 && len(c.Answers) > 0 {
			answer = <-c.Answers
		}
		c.heard <- message{request.Method(), slices.Clone(request.Params())}
		return answer, nil
	})
	t.Cleanup(func() { _ = c.Conn.Close() })
	return c
}

type pipes struct {
	io.ReadCloser
	io.WriteCloser
}

func (p pipes) Close() error {
	_ = p.WriteCloser.Close()
	return p.ReadCloser.Close()
}

// Initialize opens the connection as an editor does, on one folder's URI.
func (c *Client) Initialize(folder string) {
	c.t.Helper()
	c.Must(c.Request("initialize", map[string]any{
		"processId": nil, "rootUri": folder,
		"capabilities": json.RawMessage(`{"workspace": {"codeLens": {"refreshSupport": true}}}`),
	}, nil))
	c.Notify("initialized", protocol.Empty{})
}

// Must fails the test on an error.
func (c *Client) Must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// Request calls any method.
func (c *Client) Request(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, err := c.Conn.Call(ctx, method, params, result)
	return err
}

// Notify sends any notification.
func (c *Client) Notify(method string, params any) {
	c.t.Helper()
	c.Must(c.Conn.Notify(context.Background(), method, params))
}

// Try calls one of AutoDev's methods.
func Try[P, R any](c *Client, method protocol.Method[P, R], params P) (result R, err error) {
	err = c.Request(string(method), params, &result)
	return result, err
}

// Call is Try, which must succeed.
func Call[P, R any](c *Client, method protocol.Method[P, R], params P) R {
	c.t.Helper()
	result, err := Try(c, method, params)
	if err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
	return result
}

// Next returns the params of the server's next message with this method, and drops those before it.
func Next[P any](c *Client, method protocol.Notification[P]) P {
	c.t.Helper()
	return Await(c, method, func(P) bool { return true })
}

// Await is Next for the first such message that is wanted.
func Await[P any](c *Client, method protocol.Notification[P], wanted func(P) bool) P {
	c.t.Helper()
	var last []byte
	for timeout := time.After(patience); ; {
		select {
		case <-timeout:
			c.t.Fatalf("the awaited %s never came; the last was %q", method, last)
		case heard := <-c.heard:
			if heard.method != string(method) {
				continue
			}
			var params P
			if last = heard.params; len(last) > 0 {
				c.Must(json.Unmarshal(last, &params))
			}
			if wanted(params) {
				return params
			}
		}
	}
}

// AwaitView returns the next view that is pushed and is wanted.
func (c *Client) AwaitView(wanted func(protocol.RunView) bool) protocol.RunView {
	c.t.Helper()
	return *Await(c, protocol.NotifyUpdate, func(update protocol.Update) bool {
		return update.View != nil && wanted(*update.View)
	}).View
}
