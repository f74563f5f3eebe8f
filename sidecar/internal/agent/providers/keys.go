package providers

import (
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
)

// payingVariables make a provider's program pay per use. Codex has none: its
// app server reads no key from the environment.
var payingVariables = map[protocol.Provider][]string{
	// In Claude Code's order of precedence, all ahead of a login.
	protocol.Claude:   {"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"},
	protocol.Gemini:   {"GEMINI_API_KEY", "GOOGLE_API_KEY"},
	protocol.Opencode: {"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"},
}

// Keys names the variables of env that would pay for a provider's turns.
// overrides means that the first does so whatever login the account has.
func Keys(provider protocol.Provider, env []string) (names []string, overrides bool) {
	names = slices.DeleteFunc(slices.Clone(payingVariables[provider]), func(name string) bool {
		return slices.Contains([]string{"", "0", "false"}, proc.Getenv(env, name))
	})
	if len(names) == 0 {
		return nil, false
	}
	return names, provider == protocol.Claude
}
