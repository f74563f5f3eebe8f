package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"

	sdk "github.com/coder/acp-go-sdk"

	"autodev/sidecar/internal/proc"
)

// maxMessageBytes is under the length at which the SDK drops the connection.
const maxMessageBytes = 8 << 20

// listener hears what an agent says unprompted.
type listener interface {
	update(sdk.SessionUpdate)
	permit(context.Context, sdk.RequestPermissionRequest) sdk.RequestPermissionOutcome
	warn(text string)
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
			if !hear(line, cut, to) {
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

// hear takes all but requests and responses off the SDK's hands. The SDK would
// queue notifications, and drop the connection when a burst filled the queue.
func hear(line []byte, cut bool, to listener) (handled bool) {
	var message struct {
		ID     json.RawMessage
		Method string
		Params json.RawMessage
	}
	switch {
	case cut:
		to.warn(fmt.Sprintf("Skipped a message of more than %d MB from the agent", maxMessageBytes>>20))
	case json.Unmarshal(line, &message) != nil:
		// Programs print banners and logs here too.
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
