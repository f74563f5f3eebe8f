package sandbox

// AddClaude puts the project's own Claude Code on the box's PATH, with a dummy key
// for the scripted model at modelURL. It does not retry failed requests.
func (b *Box) AddClaude(modelURL string) {
	b.t.Helper()
	b.linkPinned("claude")
	b.Setenv("ANTHROPIC_BASE_URL", modelURL)
	b.Setenv("ANTHROPIC_API_KEY", "dummy")
	b.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	b.Setenv("CLAUDE_CODE_MAX_RETRIES", "0")
}
