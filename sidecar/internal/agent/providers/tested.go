package providers

import (
	"fmt"

	"autodev/shared/protocol"
)

// tested holds the package and version of each program that the tests run.
var tested = map[protocol.Provider]struct{ npm, version string }{
	protocol.Claude:   {"@anthropic-ai/claude-code", "2.1.358"},
	protocol.Codex:    {"@openai/codex", "0.177.3"},
	protocol.Gemini:   {"@google/gemini-cli", "0.72.0"},
	protocol.Opencode: {"opencode-ai", "1.19.5"},
}

// Untested warns of a version other than the one that the tests run, and else returns "".
func Untested(name protocol.Provider, version string) string {
	known, ok := tested[name]
	if !ok || version == "" || version == known.version {
		return ""
	}
	return fmt.Sprintf("AutoDev is tested with %s, not %s; if turns fail, try `npm install -g %s@%[1]s`", known.version, version, known.npm)
}
