// Package claude takes turns with Claude Code, over its two-way stream-json
// protocol. It passes no bypass flag and leaves the user's configuration alone.
package claude

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"autodev/sidecar/internal/agent"
)

// Provider drives Claude Code.
type Provider struct{}

var cli = agent.CLI{Name: "Claude Code", Program: "claude", Install: "npm install -g @anthropic-ai/claude-code", Doctor: "claude doctor"}

// EndTurnMeta is the _meta of an MCP tool result that ends Claude Code's turn
// with no further request to the model.
func EndTurnMeta() map[string]any { return map[string]any{"claude/endTurn": true} }

// Run takes one turn.
func (Provider) Run(ctx context.Context, turn agent.Turn) (agent.Result, error) {
	if turn.Private != "" {
		turn.Env = append(slices.Clip(turn.Env), "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1")
	}
	return agent.ResumeOrRestart(ctx, turn.Needing(needs), launch)
}

// arguments joins each value to its flag, so that none can be taken for a flag itself.
func arguments(turn agent.Turn) []string {
	args := []string{
		"--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json",
		"--include-partial-messages", // Only these carry output tokens before the turn ends.
		"--permission-prompt-tool=stdio",
		"--permission-mode=acceptEdits", // The user's default could be a laxer one.
		"--mcp-config=" + toolServerConfig(turn.Tools),
	}
	if turn.Sandbox != nil {
		args = append(args, `--settings={"sandbox":{"enabled":false}}`) // Sandboxes do not nest.
	}
	for _, dir := range turn.ReadDirs {
		args = append(args, "--add-dir="+dir)
	}
	if turn.Model != "" {
		args = append(args, "--model="+turn.Model)
	}
	if turn.Effort != "" {
		args = append(args, "--effort="+turn.Effort)
	}
	if turn.MaxCostUSD > 0 {
		args = append(args, "--max-budget-usd="+strconv.FormatFloat(turn.MaxCostUSD, 'f', -1, 64))
	}
	if turn.Private != "" {
		args = append(args, "--no-session-persistence")
	}
	if turn.Session.ID != "" {
		args = append(args, "--resume="+turn.Session.ID)
	}
	return args
}

// toolServerConfig leaves out the server's variables, which it inherits through Claude Code.
func toolServerConfig(server agent.ToolServer) string {
	config, _ := json.Marshal(object{"mcpServers": object{agent.ToolServerName: object{ //nolint:errchkjson // Strings always encode.
		"command":    server.Command,
		"args":       append([]string{}, server.Args...),
		"timeout":    agent.ToolTimeout.Milliseconds(),
		"alwaysLoad": true, // Else the model would have to search for post.
	}}})
	return string(config)
}
