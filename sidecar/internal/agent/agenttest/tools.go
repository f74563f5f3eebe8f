package agenttest

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

// relayArgument turns the test binary into the stdio end of a turn's tool server.
const relayArgument = "relay-tools"

type postArguments struct {
	Kind string `json:"kind,omitempty"`
	Text string `json:"text"`
}

// serveTools answers in the test's own process, so that Posted closes before post
// returns. The relay finds it through ToolServer.Env, as the real one does.
func (t *Turn) serveTools(test testing.TB, postMeta map[string]any) agent.ToolServer {
	test.Helper()
	server := mcp.NewServer(&mcp.Implementation{Name: agent.ToolServerName, Version: "scripted"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "post", Description: "Post to the thread."},
		func(_ context.Context, _ *mcp.CallToolRequest, post postArguments) (*mcp.CallToolResult, any, error) {
			t.Post(post.Text)
			return &mcp.CallToolResult{Meta: postMeta, Content: []mcp.Content{&mcp.TextContent{Text: "Posted."}}}, nil, nil
		})
	mcp.AddTool(server, &mcp.Tool{Name: "read_thread", Description: "Read the thread.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "The thread is empty."}}}, nil, nil
		})

	self, err := os.Executable()
	if err != nil {
		test.Fatal(err)
	}
	ctx := test.Context()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		test.Fatal(err)
	}
	test.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() { _ = server.Run(ctx, &mcp.IOTransport{Reader: conn, Writer: conn}) }()
		}
	}()
	return agent.ToolServer{
		Command: self,
		Args:    []string{relayArgument},
		Env:     map[string]string{protocol.EnvSocket: listener.Addr().String(), protocol.EnvToken: "scripted-token"},
	}
}

func relay() (exitCode int) {
	conn, err := new(net.Dialer).DialContext(context.Background(), "tcp", os.Getenv(protocol.EnvSocket))
	if err != nil {
		fmt.Fprintln(os.Stderr, "agenttest:", err)
		return 1
	}
	go func() {
		_, _ = io.Copy(conn, os.Stdin)
		_ = conn.Close()
	}()
	_, _ = io.Copy(os.Stdout, conn)
	return 0
}
