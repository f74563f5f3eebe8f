// Package providers maps a provider's name to its adapter, and to what else is
// known of its program. It is the only package outside an adapter that imports one.
package providers

import (
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/acp"
	"autodev/sidecar/internal/agent/claude"
	"autodev/sidecar/internal/agent/codex"
	"autodev/sidecar/internal/agent/command"
)

var known = map[protocol.Provider]struct {
	adapter agent.Provider
	// npm is the package that the tests install, and tested its version.
	npm, tested string
	// keys are the variables that make the program pay per use.
	keys []string
}{
	// Its keys are in its order of precedence, all ahead of a login.
	protocol.Claude: {claude.Provider{}, "@anthropic-ai/claude-code", "2.1.358",
		[]string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"}},
	// Its app server reads no key from the environment.
	protocol.Codex:  {codex.Provider{}, "@openai/codex", "0.177.3", nil},
	protocol.Gemini: {acp.Gemini(), "@google/gemini-cli", "0.72.0", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
	protocol.Opencode: {acp.Opencode(), "opencode-ai", "1.19.5",
		[]string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"}},
	protocol.ACP: {adapter: acp.Generic()},
}

// For returns the adapter of a provider that the project has accepted.
func For(name protocol.Provider) agent.Provider {
	if program, ok := known[name]; ok {
		return program.adapter
	}
	return command.Provider{}
}

// Untested warns of a version other than the one that the tests run, and else returns "".
func Untested(name protocol.Provider, version string) string {
	program := known[name]
	if program.tested == "" || version == "" || version == program.tested {
		return ""
	}
	return fmt.Sprintf("AutoDev is tested with %s, not %s; if turns fail, try `npm install -g %s@%[1]s`", program.tested, version, program.npm)
}

// Keys names the variables of env that would pay for a provider's turns.
// overrides means that the first does so whatever login the account has.
func Keys(provider protocol.Provider, env []string) (names []string, overrides bool) {
	for _, name := range known[provider].keys {
		if agent.IsOn(env, name) {
			names = append(names, name)
		}
	}
	return names, len(names) > 0 && provider == protocol.Claude
}

// EndTurnMeta is the MCP metadata that tells an agent, where its program
// listens, that a tool's result has ended its turn.
func EndTurnMeta() map[string]any { return claude.EndTurnMeta() }
