package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"autodev/sidecar/internal/proc"
)

// MaxMessageBytes is the length past which a Message is cut.
const MaxMessageBytes = 8 << 20

// Object is a JSON object.
type Object = map[string]any

// Message is a line from a program: a request (ID and Method), a notification (Method) or a reply (ID).
type Message struct {
	ID, Params, Result json.RawMessage
	Method             string
	Error              *RPCError
	// Damaged holds a line that is Cut, or is no message. Only ID and Method are then read, as far as they can be.
	Damaged []byte `json:"-"`
	Cut     bool   `json:"-"`
}

// RPCError is a program's refusal of a request.
type RPCError struct {
	Code    int
	Message string
	Data    json.RawMessage
}

func (e *RPCError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%.1000s %.500s", e.Message, e.Data))
}

// Link is a running program that speaks JSON-RPC. One goroutine drives it, with Call and Next; any may send.
type Link struct {
	*proc.Child
	cli  CLI
	hear func(Message)
	// inbox is closed when the program has exited.
	inbox  chan Message
	lastID int
}

// Connect is Start for such a program. hear is given each message, on the goroutine that drives the link.
func (t Turn) Connect(ctx context.Context, cli CLI, hear func(Message), args ...string) (*Link, error) {
	child, err := t.Start(ctx, cli, args...)
	if err != nil {
		return nil, err
	}
	l := &Link{Child: child, cli: cli, hear: hear, inbox: make(chan Message)}
	go func() {
		defer close(l.inbox)
		_ = proc.Lines(child.Stdout, MaxMessageBytes, func(line []byte, cut bool) { // It fails only once Close has dropped the pipe.
			if len(bytes.TrimSpace(line)) > 0 {
				l.inbox <- ReadMessage(line, cut)
			}
		})
	}()
	return l, nil
}

// ReadMessage finds the id and method even of a damaged line, so that neither side waits for the other in vain.
func ReadMessage(line []byte, cut bool) (m Message) {
	if !cut && json.Unmarshal(line, &m) == nil && (m.ID != nil || m.Method != "") {
		return m
	}
	m = Message{Damaged: bytes.Clone(line), Cut: cut}
	decoder := json.NewDecoder(bytes.NewReader(line))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		switch key, _ := decoder.Token(); key { // After a bad key, Decode fails too.
		case "id":
			err = decoder.Decode(&m.ID)
		case "method":
			err = decoder.Decode(&m.Method)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	return m
}

// Close ends the program, and drops what it has yet to be heard to say.
func (l *Link) Close() {
	l.Child.Close()
	for range l.inbox { //nolint:revive // Draining lets the reader finish.
	}
}

// Send writes a message at once, so that it cannot mix with another. A program
// that takes no input is ended, which Next reports with its last words.
func (l *Link) Send(m Object) {
	m["jsonrpc"] = "2.0"
	if json.NewEncoder(l.Stdin).Encode(m) != nil {
		l.End()
	}
}

// Refuse answers a request that AutoDev does not serve.
func (l *Link) Refuse(request Message) {
	l.Send(Object{"id": request.ID, "error": Object{"code": -32601, "message": "AutoDev does not serve this method"}})
}

// Call sends a request, and hears what arrives until its reply does.
func (l *Link) Call(ctx context.Context, method string, params any) (reply Message, err error) {
	l.lastID++
	// The program may not read until it has been heard.
	go l.Send(Object{"id": l.lastID, "method": method, "params": params})
	for err == nil && (reply.Method != "" || string(reply.ID) != strconv.Itoa(l.lastID)) {
		reply, err = l.Next(ctx)
	}
	return reply, err
}

// Next waits for one message, and hears it. The error is ctx's cause, or a Failure once the program is gone.
func (l *Link) Next(ctx context.Context) (Message, error) {
	select {
	case m, open := <-l.inbox:
		if open {
			l.hear(m)
			return m, nil
		}
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return Message{}, context.Cause(ctx)
	}
	return Message{}, l.cli.Exited(l.Child)
}
