package tools

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

// A client opens with its token. The server answers with one byte, and MCP follows.
const (
	tokenLength = 26
	admitted    = '+'
)

// maxSocketPath is what every system allows for a socket's path.
const maxSocketPath = 100

// Server serves one turn's tools. Its token dies with it.
type Server struct {
	Socket, Token string

	listener net.Listener
	tempDir  string
	stop     context.CancelFunc
	serving  sync.WaitGroup
}

// Serve listens in dir, an owner-only folder, until Close.
func Serve(ctx context.Context, dir string, tools ...Tool) (*Server, error) {
	s := &Server{Socket: filepath.Join(dir, "tools.sock"), Token: rand.Text()[:tokenLength]}
	if len(s.Socket) > maxSocketPath {
		var err error
		if s.tempDir, err = os.MkdirTemp(shortTempDir(), "autodev-"); err != nil {
			return nil, err
		}
		s.Socket = filepath.Join(s.tempDir, "tools.sock")
	}
	_ = os.Remove(s.Socket) // a dead daemon's
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", s.Socket)
	if err != nil {
		return nil, fmt.Errorf("serve the agents' tools: %w", err)
	}
	s.listener = listener
	ctx, s.stop = context.WithCancel(ctx)
	server := mcp.NewServer(implementation(), nil)
	for _, tool := range tools {
		server.AddTool(tool.definition, tool.handle)
	}
	s.serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			s.serving.Go(func() { s.serve(ctx, server, conn) })
		}
	})
	return s, nil
}

func shortTempDir() string {
	if runtime.GOOS == "windows" {
		return os.TempDir()
	}
	return "/tmp"
}

func (s *Server) serve(ctx context.Context, server *mcp.Server, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	token := make([]byte, tokenLength)
	if _, err := io.ReadFull(conn, token); err != nil || subtle.ConstantTimeCompare(token, []byte(s.Token)) != 1 {
		return
	}
	if _, err := conn.Write([]byte{admitted}); err == nil {
		_ = server.Run(ctx, &mcp.IOTransport{Reader: conn, Writer: conn}) // a client may leave however it likes
	}
}

// Close returns once no handler is running and none can start.
func (s *Server) Close() error {
	s.stop()
	err := s.listener.Close()
	s.serving.Wait()
	return errors.Join(err, os.RemoveAll(s.tempDir))
}

// Launcher tells an agent how to reach the server through bin, AutoDev's binary.
func (s *Server) Launcher(bin string) agent.ToolServer {
	return agent.ToolServer{
		Command: bin,
		Args:    []string{"mcp"},
		Env:     map[string]string{protocol.EnvSocket: s.Socket, protocol.EnvToken: s.Token},
	}
}

// Needs is what a confined agent needs to reach the server through bin.
func (s *Server) Needs(bin string) protocol.Sandbox {
	return protocol.Sandbox{Read: []string{bin}, Sockets: []string{s.Socket}, Env: []string{protocol.EnvToken}}
}

// refusal is a result, not a protocol error, so that the model reads the reason.
func refusal(reason error) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "Refused: " + reason.Error()}}}
}

func implementation() *mcp.Implementation {
	return &mcp.Implementation{Name: agent.ToolServerName, Version: "1"}
}
