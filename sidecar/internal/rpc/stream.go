package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"

	"go.lsp.dev/jsonrpc2"
	lsp "go.lsp.dev/protocol"
)

var errUnreadable = errors.New("the client sent something that is not JSON-RPC with a Content-Length header")

// Stdio frames messages as the Language Server Protocol does.
func Stdio(in io.Reader, out io.Writer) jsonrpc2.Stream {
	// Closing stdin does not end a read that is under way, but closing a pipe does.
	reader, writer := io.Pipe()
	go func() {
		_, err := io.Copy(writer, in)
		writer.CloseWithError(err)
	}()
	return jsonrpc2.NewStream(struct {
		io.ReadCloser
		io.Writer
	}{reader, out})
}

// endingStream ends the session when the client hangs up. Left alone, the
// connection would wait for handlers that nothing has cancelled.
type endingStream struct {
	jsonrpc2.Stream
	end context.CancelCauseFunc
}

func (s endingStream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	message, size, err := s.Stream.Read(ctx)
	// The connection closes the stream itself when a write finds the client gone.
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe) {
		s.end(err)
	} else if err != nil {
		s.end(fmt.Errorf("%w: %w", errUnreadable, err))
	}
	return message, size, err
}

// codec knows the unions of the Language Server Protocol, which the default one does not.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return lsp.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return lsp.Unmarshal(data, value) }
