// Package claude takes turns with Claude Code, over its two-way stream-json
// protocol. It passes no bypass flag and leaves the user's configuration alone.
package claude

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

// Provider drives Claude Code.
type Provider struct{}

var _ agent.Provider = Provider{}

// EndTurnMeta is the _meta of an MCP tool result that ends Claude Code's turn
// with no further request to the model.
func EndTurnMeta() map[string]any { return map[string]any{"claude/endTurn": true} }

// Run takes one turn.
func (Provider) Run(ctx context.Context, turn agent.Turn) (agent.Result, error) {
	last := launch(ctx, turn)
	if resumed := turn.Session; resumed.ID != "" && last.stillborn() && ctx.Err() == nil {
		turn.Emit(protocol.Event{
			Type: protocol.EventNote,
			Text: "Starting a fresh Claude Code session, as the last could not be resumed: " + last.failure.Message,
		})
		turn.Session = agent.Session{}
		if last = launch(ctx, turn); last.stillborn() {
			last.result.Session = resumed // So the session was not at fault.
		}
	}
	switch {
	case ctx.Err() != nil:
		return last.result, ctx.Err()
	case last.failure == nil:
		return last.result, nil
	case last.failure.Kind == agent.ContextOverflow:
		last.result.Session = agent.Session{} // It would only overflow again.
	}
	return last.result, last.failure
}

// outcome is what one Claude Code process left behind.
type outcome struct {
	result  agent.Result
	failure *agent.Failure
	// answered is whether the model replied at all.
	answered bool
}

// stillborn reports a failure before any work, of a kind that a bad session can cause.
func (o outcome) stillborn() bool {
	return !o.answered && o.failure != nil && (o.failure.Kind == agent.Crashed || o.failure.Kind == agent.ContextOverflow)
}

// command is the program with its arguments. No program means the one on PATH.
func command(program []string, args ...string) []string {
	if len(program) == 0 {
		program = []string{"claude"}
	}
	return slices.Concat(program, args)
}

// arguments joins each value to its flag, so that none can be taken for a flag itself.
func arguments(turn agent.Turn) []string {
	args := []string{
		"--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json",
		"--include-partial-messages", // Only these carry output tokens before the turn ends.
		"--permission-prompt-tool=stdio",
		"--mcp-config=" + toolServerConfig(turn.Tools),
	}
	args = append(args, permissionFlags(turn)...)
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
		"alwaysLoad": true, // Else the model would have to search for post.
	}}})
	return string(config)
}
