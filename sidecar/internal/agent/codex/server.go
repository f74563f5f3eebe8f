package codex

import (
	"bytes"
	"context"
	"encoding/json"
	"strconv"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
)

const (
	maxMessageBytes = 8 << 20
	methodNotFound  = -32601
)

// object is a JSON object.
type object = map[string]any

// message is a request (ID and Method), a notification (Method) or a reply (ID).
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *struct {
		Message string `json:"message"`
	} `json:"error"`
	// damaged marks a message of which only ID and Method could be read.
	damaged bool
}

// server is a running `codex app-server`. One goroutine drives it.
type server struct {
	child *proc.Child
	warn  func(format string, args ...any)
	// notified is given each notification.
	notified func(message)
	// inbox is closed when Codex has exited.
	inbox chan message
	// toolList is given the one reply that listTools asks for.
	toolList chan json.RawMessage
	lastID   int
	unwatch  func() bool
}

// startServer starts Codex, which is ended when ctx is.
func startServer(ctx context.Context, turn agent.Turn) (*server, error) {
	child, err := turn.Start(cli, append([]string{"app-server"}, hookArguments()...)...)
	if err != nil {
		return nil, cli.StartFailure(turn.Program, err)
	}
	s := &server{child: child, warn: turn.Warnf, notified: func(message) {}, inbox: make(chan message), toolList: make(chan json.RawMessage, 1)}
	// Ending the child also frees a write that it is not reading.
	s.unwatch = context.AfterFunc(ctx, child.End)
	go s.read()
	return s, nil
}

func (s *server) close() {
	s.unwatch()
	s.child.Close()
	for range s.inbox { //nolint:revive // Draining lets the reader finish.
	}
}

func (s *server) read() {
	defer close(s.inbox)
	// Reading fails only once close has dropped the pipe.
	_ = proc.Lines(s.child.Stdout, maxMessageBytes, func(line []byte, cut bool) {
		if len(bytes.TrimSpace(line)) == 0 {
			return
		}
		var m message
		switch err := json.Unmarshal(line, &m); {
		case cut:
			m = salvage(line)
			s.warn("skipped a message from Codex of over %d MB: %.120q", maxMessageBytes>>20, line)
		case err != nil, m.ID == nil && m.Method == "":
			m = salvage(line)
			s.warn("skipped a malformed message from Codex: %.120q", line)
		}
		s.inbox <- m
	})
}

func salvage(line []byte) message {
	id, method := agent.Salvage(line)
	return message{ID: id, Method: method, damaged: true}
}

// send drops a write error: it means that Codex has gone, which inbox reports better.
func (s *server) send(m object) { _ = json.NewEncoder(s.child.Stdin).Encode(m) }

// request sends a request without waiting, and returns its id.
func (s *server) request(method string, params object) string {
	s.lastID++
	s.send(object{"id": s.lastID, "method": method, "params": params})
	return strconv.Itoa(s.lastID)
}

// call sends a request and handles what arrives until its reply does.
func (s *server) call(ctx context.Context, method string, params object, result any) error {
	id := s.request(method, params)
	for {
		m, err := s.next(ctx)
		switch {
		case err != nil:
			return err
		case m.Method != "" || string(m.ID) != id:
		case m.Error != nil:
			return &agent.Failure{Kind: agent.Crashed, Message: "Codex refused " + method + ": " + m.Error.Message}
		case json.Unmarshal(m.Result, result) != nil:
			return &agent.Failure{Kind: agent.Crashed, Message: "Codex's reply to " + method + " is malformed", Fix: cli.Install}
		default:
			return nil
		}
	}
}

// next waits for one message, and handles it unless it is a reply.
func (s *server) next(ctx context.Context) (message, error) {
	select {
	case <-ctx.Done():
		return message{}, context.Cause(ctx)
	case m, open := <-s.inbox:
		switch {
		case !open && ctx.Err() != nil:
			return m, context.Cause(ctx)
		case !open:
			return m, exited(s.child)
		case m.Method != "" && m.ID != nil:
			s.refuse(m)
		case m.Method != "":
			s.notified(m)
		case string(m.ID) == strconv.Quote(toolListID) && len(s.toolList) == 0:
			s.toolList <- m.Result
		}
		return m, nil
	}
}

// refuse answers a request from Codex. None is ever granted: an approved command
// may run outside the sandbox, and logins and consent are the user's alone.
func (s *server) refuse(request message) {
	var refusal object
	switch request.Method {
	case "item/commandExecution/requestApproval", "item/fileChange/requestApproval":
		refusal = object{"decision": "decline"}
	case "item/permissions/requestApproval":
		refusal = object{"permissions": object{}, "scope": "turn"}
	case "mcpServer/elicitation/request":
		refusal = object{"action": "decline"}
	case "item/tool/requestUserInput":
		refusal = object{"answers": object{}}
	default:
		s.send(object{"id": request.ID, "error": object{"code": methodNotFound, "message": "AutoDev does not serve this method"}})
		return
	}
	s.warn("declined a request from Codex that only you can grant (%s)", request.Method)
	s.send(object{"id": request.ID, "result": refusal})
}
