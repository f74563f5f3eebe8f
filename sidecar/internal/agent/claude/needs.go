package claude

import (
	"os"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/profile"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
)

// profileSettings are what, in its profile, Claude Code obeys or runs. Its state file lists MCP servers.
const profileSettings = "settings.json settings*.json CLAUDE.md hooks/ plugins/ commands/ agents/ skills/ rules/ shell-snapshots/ output-styles* local* chrome* .config.json*"

// stateFile is in a profile that a variable names, and else beside it.
const stateFile = ".claude.json"

// needs is what Claude Code needs inside the sandbox. No setting of the checkout's counts, as an agent could add one.
func needs(turn agent.Turn) sandbox.Policy {
	dir, settings := profile.Dir(protocol.Claude, turn.Env), profileSettings
	own := sandbox.Policy{SetEnv: []string{"DISABLE_AUTOUPDATER=1"}, Sandbox: protocol.Sandbox{
		Hosts: []string{"api.anthropic.com", "mcp-proxy.anthropic.com", "console.anthropic.com", "platform.claude.com", "claude.ai"},
		Env:   []string{"ANTHROPIC_*", "CLAUDE_CODE_*", "MAX_*_TOKENS"},
	}}
	if proc.Getenv(turn.Env, profile.Variable(protocol.Claude)) != "" {
		settings += " " + stateFile
	} else {
		own.Read = []string{filepath.Join(filepath.Dir(dir), stateFile)}
	}
	env := slices.Clone(turn.Env)
	for _, path := range []string{filepath.Join(dir, "settings.json"), "/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json"} {
		var file struct{ Env map[string]string }
		agent.ReadSettings(path, &file)
		for name, value := range file.Env {
			env = append(env, name+"="+value)
		}
	}
	agent.AllowURLs(&own, env, "ANTHROPIC_*BASE_URL")
	switch {
	case agent.IsOn(env, "CLAUDE_CODE_USE_BEDROCK"):
		own = own.With(profile.Bedrock(env))
	case agent.IsOn(env, "CLAUDE_CODE_USE_VERTEX"):
		own = own.With(profile.Vertex(env))
	case agent.IsOn(env, "CLAUDE_CODE_USE_FOUNDRY"):
		own.Hosts = append(own.Hosts, proc.Getenv(env, "ANTHROPIC_FOUNDRY_RESOURCE")+".services.ai.azure.com")
	}
	if turn.Private != "" {
		// Even with no transcript, it would keep long outputs there until it exits.
		projects := filepath.Join(dir, "projects")
		_ = os.MkdirAll(projects, 0o700) // Only what exists can be replaced.
		own.Replace = map[string][]byte{projects: {}}
	}
	return own.With(profile.Open(protocol.Claude, turn.Env, settings))
}
