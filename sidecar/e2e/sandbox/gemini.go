package sandbox

import (
	"os"
	"path/filepath"
)

// Statistics would call the makers' servers, and with no model named, one would be asked to pick.
const geminiSettings = `{
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "maxAttempts": 1},
  "model": {"name": "gemini-2.5-pro"}
}
`

// AddGemini puts the project's own Gemini CLI on the box's PATH, with a dummy key
// for the scripted model at modelURL.
func (b *Box) AddGemini(modelURL string) {
	b.t.Helper()
	b.linkPinned("gemini")
	b.Setenv("GOOGLE_GEMINI_BASE_URL", modelURL)
	b.Setenv("GEMINI_API_KEY", "dummy")
	b.Setenv("GEMINI_CLI_NO_RELAUNCH", "true") // It saves starting Node.js twice.
	b.must(os.MkdirAll(filepath.Dir(b.GeminiSettings()), 0o700))
	b.must(os.WriteFile(b.GeminiSettings(), []byte(geminiSettings), 0o600))
}

// GeminiSettings is the path of the box's settings.json.
func (b *Box) GeminiSettings() string { return filepath.Join(b.Home, ".gemini", "settings.json") }

// ProxyGemini takes AddGemini's base URL away, as few users have one, and has Gemini CLI reach Google through proxyURL.
func (b *Box) ProxyGemini(proxyURL string) {
	b.Unsetenv("GOOGLE_GEMINI_BASE_URL")
	b.Setenv("HTTPS_PROXY", proxyURL)
	b.Setenv("NODE_TLS_REJECT_UNAUTHORIZED", "0")
}

// GeminiLogin gives Gemini CLI a dummy Google login, whose token is due for renewal, in place of AddGemini's key.
func (b *Box) GeminiLogin() {
	b.t.Helper()
	b.Unsetenv("GEMINI_API_KEY")
	settings := `{"security": {"auth": {"selectedType": "oauth-personal"}},` + geminiSettings[1:]
	b.must(os.WriteFile(b.GeminiSettings(), []byte(settings), 0o600))
	login := `{"access_token": "dummy", "refresh_token": "dummy", "expiry_date": 1}`
	b.must(os.WriteFile(filepath.Join(b.Home, ".gemini", "oauth_creds.json"), []byte(login), 0o600))
}
