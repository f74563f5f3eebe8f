package tools

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Connect opens a session with a Server.
func Connect(ctx context.Context, socket, token string) (*mcp.ClientSession, error) {
	conn, err := dial(ctx, socket, token)
	if err != nil {
		return nil, err
	}
	return ConnectTo(ctx, &mcp.IOTransport{Reader: conn, Writer: conn})
}

// ConnectTo opens a session with any MCP server.
func ConnectTo(ctx context.Context, transport mcp.Transport) (*mcp.ClientSession, error) {
	return mcp.NewClient(implementation(), nil).Connect(ctx, transport, nil)
}

// Relay offers another server's tools as our own. A call goes through unless permit refuses it.
func Relay(ctx context.Context, session *mcp.ClientSession, permit func() error) ([]Tool, error) {
	forward := func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if err := permit(); err != nil {
			return refusal(err), nil
		}
		call := &mcp.CallToolParams{Name: request.Params.Name}
		if len(request.Params.Arguments) > 0 {
			call.Arguments = request.Params.Arguments
		}
		return session.CallTool(ctx, call)
	}
	var relayed []Tool
	for definition, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, fmt.Errorf("list the tools: %w", err)
		}
		relayed = append(relayed, Tool{definition: definition, handle: forward})
	}
	return relayed, nil
}
