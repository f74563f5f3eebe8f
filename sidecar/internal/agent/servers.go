package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"autodev/sidecar/internal/text"
)

// ToolTimeout is how long a program should wait for one of AutoDev's tools, which may be running a deploy.
const ToolTimeout = 7 * 24 * time.Hour

var unfitForName = text.Pattern(`[^a-zA-Z0-9_]`)

// ServerTool is a tool of one of the user's MCP servers or connectors. It may act where no sandbox reaches.
type ServerTool struct {
	Server, Name string
	// ReadOnly is its server's own word.
	ReadOnly bool
}

// ParseServerTool reads a name of the form mcp__SERVER__TOOL.
func ParseServerTool(name string) (tool ServerTool, ok bool) {
	name, ok = strings.CutPrefix(name, "mcp__")
	tool.Server, tool.Name, _ = strings.Cut(name, "__")
	return tool, ok
}

// Spelled is a server's or a tool's name without the marks in which programs differ.
func Spelled(name string) string { return unfitForName().ReplaceAllString(name, "_") }

// Request names a call of the tool for a gate.
func (s ServerTool) Request() Request {
	return Request{Deed: fmt.Sprintf("Use the tool %s of the server %s", Spelled(s.Name), Spelled(s.Server))}
}

// NeedsGate is true of a tool unless it only reads, or the user has allowed its server.
func (t Turn) NeedsGate(tool ServerTool) bool {
	isIts := func(server string) bool { return Spelled(server) == Spelled(tool.Server) }
	return !tool.ReadOnly && !slices.ContainsFunc(t.AllowedServers, isIts)
}

// AskForSubagent decides a subagent's call of one of AutoDev's tools. It has its parent's
// brief and tools, so with any but the one that reads it would end the turn, or speak in its name.
func AskForSubagent(tool string) error {
	if tool == "read_thread" {
		return nil
	}
	return errors.New("not done: you are a subagent, and only the agent that started you may use this tool. Give it your findings in your final reply")
}

// AskServer is Ask for a call of a server's tool.
func (t Turn) AskServer(tool ServerTool) error {
	if t.NeedsGate(tool) || t.HasPosted() {
		return t.Ask(tool.Request())
	}
	return nil
}
