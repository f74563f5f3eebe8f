package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"autodev/shared/protocol"
)

// MaxArgumentBytes leaves room for a post of the largest size, however it is escaped.
const MaxArgumentBytes = 16 * protocol.MaxPostBytes

var errTurnOver = errors.New("the turn that these tools belong to is over")

func dial(ctx context.Context, socket, token string) (*net.UnixConn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", errTurnOver, err)
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	// Padding makes a token that is too short wrong, rather than unfinished.
	answer := []byte{0}
	if _, err = fmt.Fprintf(conn, "%-*s", tokenLength, token); err == nil {
		_, err = io.ReadFull(conn, answer)
	}
	if err != nil || answer[0] != admitted {
		return nil, errors.Join(errTurnOver, conn.Close())
	}
	return conn, nil
}

// Bridge joins an MCP client on stdin and stdout to the turn's tools, until either side leaves.
func Bridge(ctx context.Context, socket, token string, stdin io.Reader, stdout io.Writer) error {
	conn, err := dial(ctx, socket, token)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	go func() {
		_, _ = io.Copy(conn, stdin)
		_ = conn.CloseWrite()
	}()
	if _, err = io.Copy(stdout, conn); ctx.Err() != nil {
		return nil
	}
	return err
}

// Call uses one tool. A refusal is an error that holds its text.
func Call(ctx context.Context, socket, token, name string, args []byte) (string, error) {
	if len(args) > MaxArgumentBytes {
		return "", fmt.Errorf("the arguments are %d bytes, and a post is at most %d KB", len(args), protocol.MaxPostBytes>>10)
	}
	if len(bytes.TrimSpace(args)) == 0 {
		args = []byte("{}")
	}
	if err := json.Unmarshal(args, new(json.RawMessage)); err != nil {
		return "", fmt.Errorf(`the arguments are not JSON (%w); write them like {"kind":"say","text":"hello"}`, err)
	}
	session, err := Connect(ctx, socket, token)
	if err != nil {
		return "", err
	}
	defer session.Close()
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
	if err != nil {
		return "", withToolNames(ctx, session, err)
	}
	var text strings.Builder
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			text.WriteString(part.Text)
		}
	}
	if result.IsError {
		return "", errors.New(text.String())
	}
	return text.String(), nil
}

// withToolNames helps with the likeliest cause of a failed call: a wrong name.
func withToolNames(ctx context.Context, session *mcp.ClientSession, failure error) error {
	var names []string
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return failure
		}
		names = append(names, tool.Name)
	}
	return fmt.Errorf("%w; this turn's tools are %s", failure, strings.Join(names, ", "))
}
