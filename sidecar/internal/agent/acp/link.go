package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"

	sdk "github.com/coder/acp-go-sdk"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
)

// maxMessageBytes is under the length at which the SDK drops the connection.
const maxMessageBytes = 8 << 20

// listener hears what an agent says unprompted.
type listener interface {
	update(sdk.SessionUpdate)
	permit(context.Context, sdk.RequestPermissionRequest) sdk.RequestPermissionOutcome
	warn(text string)
	// overhear is given each line that is no part of the protocol.
	overhear(line []byte)
}

// link is one running agent, and the connection to it.
type link struct {
	*sdk.Connection
	child *proc.Child
	// drained is closed once all that the agent wrote has been heard.
	drained chan struct{}
}

func connect(child *proc.Child, to listener) *link {
	messages, forward := io.Pipe()
	l := &link{Connection: sdk.NewConnection(handler(to), child.Stdin, messages), child: child, drained: make(chan struct{})}
	l.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		defer close(l.drained)
		defer forward.Close()
		_ = proc.Lines(child.Stdout, maxMessageBytes, func(line []byte, cut bool) { // The exit says why it ended.
			if cut {
				to.warn(fmt.Sprintf("Skipped a message of more than %d MB from the agent", maxMessageBytes>>20))
				line = replaceOversized(line)
			}
			if !hear(line, to) {
				_, _ = fmt.Fprintf(forward, "%s\n", line)
			}
		})
	}()
	return l
}

// close returns when the agent is gone and nothing more will be heard.
func (l *link) close() {
	l.child.End()
	<-l.drained
	l.child.Close()
}

// replaceOversized replaces a message that is too long with one that fails at once: a
// request with no parameters, or an error for a response.
func replaceOversized(start []byte) []byte {
	message := struct {
		Version string            `json:"jsonrpc"`
		ID      json.RawMessage   `json:"id,omitempty"`
		Method  string            `json:"method,omitempty"`
		Error   *sdk.RequestError `json:"error,omitempty"`
	}{Version: "2.0"}
	if message.ID, message.Method = agent.Salvage(start); message.Method == "" {
		message.Error = sdk.NewInternalError("its answer is too long")
	}
	line, _ := json.Marshal(message) //nolint:errchkjson // The id was JSON a moment ago.
	return line
}

// hear takes all but requests and responses off the SDK's hands. The SDK would
// queue notifications, and drop the connection when a burst filled the queue.
func hear(line []byte, to listener) (handled bool) {
	var message struct {
		ID     json.RawMessage
		Method string
		Params json.RawMessage
	}
	switch {
	case json.Unmarshal(line, &message) != nil:
		to.overhear(line) // Programs print banners and logs here too.
	case message.ID != nil:
		return false
	case message.Method == sdk.ClientMethodSessionUpdate:
		var notification sdk.SessionNotification
		if json.Unmarshal(message.Params, &notification) == nil {
			to.update(notification.Update)
		}
	}
	return true
}

// handler offers no files and no terminal: agents use their own.
func handler(to listener) sdk.MethodHandler {
	return func(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
		if method != sdk.ClientMethodSessionRequestPermission {
			return nil, sdk.NewMethodNotFound(method)
		}
		var request sdk.RequestPermissionRequest
		if err := json.Unmarshal(params, &request); err != nil {
			return nil, sdk.NewInvalidParams(err.Error())
		}
		return sdk.RequestPermissionResponse{Outcome: to.permit(ctx, request)}, nil
	}
}

func (l *link) initialize(ctx context.Context) (sdk.InitializeResponse, error) {
	hello, err := sdk.SendRequest[sdk.InitializeResponse](l.Connection, ctx, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		ClientInfo:      &sdk.Implementation{Name: "autodev", Version: "1"},
	})
	if err == nil && hello.ProtocolVersion != sdk.ProtocolVersionNumber {
		err = fmt.Errorf("it speaks version %d of ACP, and AutoDev version %d", hello.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	return hello, err
}
