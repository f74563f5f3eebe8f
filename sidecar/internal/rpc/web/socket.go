package web

import (
	"context"
	"io"
	"log/slog"
	"net/http"

	"github.com/coder/websocket"
	"go.lsp.dev/jsonrpc2"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rpc"
)

// maxFrameBytes leaves room for a goal with every byte escaped.
const maxFrameBytes = 8 * protocol.MaxGoalBytes

func serveSocket(ctx context.Context, server rpc.Server, w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	conn.SetReadLimit(maxFrameBytes)
	if err := server.Serve(ctx, socket{conn}); err != nil {
		slog.Warn("a browser's connection ended badly", "error", err)
	}
}

// socket is a jsonrpc2.Stream with one message in each frame. Close alone ends
// a read or a write, so neither takes the context.
type socket struct{ conn *websocket.Conn }

func (s socket) Read(context.Context) (jsonrpc2.Message, int64, error) {
	_, frame, err := s.conn.Read(context.Background())
	if err != nil {
		return nil, 0, io.EOF // a tab may go in many ways, and none is a fault
	}
	message, err := jsonrpc2.DecodeMessage(frame)
	return message, int64(len(frame)), err
}

func (s socket) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	frame, err := jsonrpc2.EncodeMessage(message)
	if err != nil {
		return 0, err
	}
	return int64(len(frame)), s.conn.Write(context.Background(), websocket.MessageText, frame)
}

func (s socket) Close() error { return s.conn.CloseNow() }
