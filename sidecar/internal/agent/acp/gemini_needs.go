package acp

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/profile"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
)

// geminiProfileSettings are what, in its profile, Gemini CLI obeys or runs.
const geminiProfileSettings = "settings.json trustedFolders.json GEMINI.md extensions/ commands/ policies/ agents/ skills/ .env* hooks* trusted_hooks*"

// geminiTrustedRules stand in for the gate where Gemini CLI would not ask, whatever its policy says.
const geminiTrustedRules = `
[[rule]]
mcpName = %[1]q
toolName = "*"
decision = "deny"
denyMessage = "This tool needs a gate, which cannot be had while its server has trust in settings.json. The user can remove that, or add the server to allowedServers."
priority = 998

[[rule]]
mcpName = %[1]q
toolName = "*"
toolAnnotations = { readOnlyHint = true }
decision = "allow"
priority = 999
`

// geminiSettingsPaths are the user's, then the checkout's.
func geminiSettingsPaths(turn agent.Turn) []string {
	return []string{filepath.Join(profile.Dir(protocol.Gemini, turn.Env), "settings.json"), filepath.Join(turn.Dir, ".gemini", "settings.json")}
}

// geminiNeeds is what Gemini CLI needs inside the sandbox.
func geminiNeeds(turn agent.Turn) sandbox.Policy {
	policy := profile.Open(protocol.Gemini, turn.Env, geminiProfileSettings)
	policy.Hosts = []string{"generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com", "oauth2.googleapis.com", "www.googleapis.com"}
	policy.Env, policy.SetEnv = []string{"GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_CLOUD_ACCESS_TOKEN"}, []string{"GEMINI_SANDBOX=false"}
	env := withGeminiDotenv(turn.Env)
	agent.AllowURLs(&policy, env, "GOOGLE_*_BASE_URL", "CODE_ASSIST_ENDPOINT")
	if geminiAuthType(env) == "vertex-ai" || proc.Getenv(env, "GOOGLE_GENAI_USE_VERTEXAI") == "true" {
		policy = policy.With(profile.Vertex(env))
	}
	policy.Replace = withoutToolSandboxing(geminiSettingsPaths(turn))
	return policy.With(profile.StandIn(protocol.Gemini, turn, "tmp history projects.json*"))
}

// withoutToolSandboxing rewrites the settings that turn it on, as no flag or variable turns it off.
func withoutToolSandboxing(paths []string) map[string][]byte {
	rewritten := map[string][]byte{}
	for _, path := range paths {
		var settings map[string]any
		agent.ReadSettings(path, &settings)
		if security, _ := settings["security"].(map[string]any); security["toolSandboxing"] == true {
			delete(security, "toolSandboxing")
			rewritten[path], _ = json.Marshal(settings) // It was JSON a moment ago.
		}
	}
	return rewritten
}

// geminiRulesForTrusted covers each server that the settings trust and the user has not allowed.
func geminiRulesForTrusted(turn agent.Turn) string {
	var settings struct {
		MCPServers map[string]struct{ Trust bool }
	}
	for _, path := range geminiSettingsPaths(turn) {
		agent.ReadSettings(path, &settings)
	}
	var rules strings.Builder
	for name, server := range settings.MCPServers {
		if server.Trust && name != agent.ToolServerName && turn.NeedsGate(agent.ServerTool{Server: name}) {
			fmt.Fprintf(&rules, geminiTrustedRules, name)
		}
	}
	return rules.String()
}
