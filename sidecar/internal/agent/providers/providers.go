// Package providers maps a provider's name to its adapter. It is the only
// package outside an adapter that imports one.
package providers

import (
	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/acp"
	"autodev/sidecar/internal/agent/claude"
	"autodev/sidecar/internal/agent/codex"
	"autodev/sidecar/internal/agent/command"
)

// For returns the adapter of a provider that the project has accepted.
func For(name protocol.Provider) agent.Provider {
	switch name {
	case protocol.Claude:
		return claude.Provider{}
	case protocol.Codex:
		return codex.Provider{}
	case protocol.Gemini:
		return acp.Gemini()
	case protocol.Opencode:
		return acp.Opencode()
	case protocol.ACP:
		return acp.Generic()
	default:
		return command.Provider{}
	}
}

// EndTurnMeta is the MCP metadata that tells an agent, where its program
// listens, that a tool's result has ended its turn.
func EndTurnMeta() map[string]any { return claude.EndTurnMeta() }
