package codex

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/profile"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
)

// profileSettings are what, in its profile, Codex obeys or runs.
const profileSettings = "config.toml hooks.json .env AGENTS.md rules/ skills/ prompts/ plugins/ shell_snapshots/ hooks* agents* packages*"

// deniedDepth is how many folders a ** stands for, at most.
const deniedDepth = 4

// needs is what Codex needs inside the sandbox, which must be known before Codex can be asked.
func needs(turn agent.Turn) sandbox.Policy {
	policy := profile.Open(protocol.Codex, turn.Env, profileSettings)
	policy.Hosts = []string{"api.openai.com", "auth.openai.com", "chatgpt.com"}
	user := readConfig("/etc/codex/config.toml", filepath.Join(profile.Dir(protocol.Codex, turn.Env), "config.toml"))
	provider := user.ModelProviders[user.ModelProvider]
	policy.Env = slices.AppendSeq([]string{"CODEX_*", provider.EnvKey}, maps.Values(provider.EnvHeaders))
	for _, address := range []string{provider.BaseURL, user.OpenAIBaseURL, user.ChatGPTBaseURL, builtInURLs[user.ModelProvider]} {
		policy.AllowURL(address)
	}
	agent.AllowURLs(&policy, turn.Env, "OPENAI_BASE_URL", "CODEX_*_URL", "CODEX_*_URL_OVERRIDE")
	if user.ModelProvider == "amazon-bedrock" {
		policy = policy.With(profile.Bedrock(turn.Env))
	}
	denials := object{}
	keepDenials(denials, user)
	policy.Hide = deniedPaths(turn, "", denials)
	return policy
}

// builtInURLs are those of the model providers that need no entry in config.toml.
var builtInURLs = map[string]string{"ollama": "http://localhost:11434", "lmstudio": "http://localhost:1234"}

// readConfig reads files in rising rank. Codex itself will say what is wrong with one.
func readConfig(paths ...string) (user config) {
	for _, path := range paths {
		var table object
		data, _ := os.ReadFile(path)
		_ = toml.Unmarshal(data, &table)
		if data, err := json.Marshal(table); err == nil {
			_ = json.Unmarshal(data, &user)
		}
	}
	return user
}

// deniedPaths finds what the user's permission profile denies, since Codex's own sandbox is off.
func deniedPaths(turn agent.Turn, base string, rules object) (paths []string) {
	for path, rule := range rules {
		if inHome, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(proc.Home(turn.Env), inHome)
		} else if path == ":workspace_roots" {
			path = turn.Dir
		}
		path = filepath.Join(base, path)
		if below, ok := rule.(object); ok {
			paths = append(paths, deniedPaths(turn, path, below)...)
		} else if rule == deny && filepath.IsAbs(path) {
			paths = append(paths, path)
			for depth := range deniedDepth + 1 {
				found, _ := filepath.Glob(strings.ReplaceAll(path, "**/", strings.Repeat("*/", depth))) // Codex reports a bad pattern.
				paths = append(paths, found...)
			}
		}
	}
	return paths
}
