package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
)

// Plugins and analytics are off because they would call their makers' servers.
const codexConfig = `model_provider = "scripted"
analytics.enabled = false
features.plugins = false

[model_providers.scripted]
name = "Scripted model"
base_url = "%s/v1"
env_key = "SCRIPTED_MODEL_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`

// AddCodex puts the project's own Codex on the box's PATH, and points its config.toml
// at the scripted model at modelURL. It does not retry requests that the model fails.
func (b *Box) AddCodex(modelURL string) {
	b.t.Helper()
	b.linkPinned("codex")
	b.Setenv("SCRIPTED_MODEL_KEY", "dummy")
	b.must(os.MkdirAll(filepath.Dir(b.CodexConfig()), 0o700))
	b.must(os.WriteFile(b.CodexConfig(), fmt.Appendf(nil, codexConfig, modelURL), 0o600))
}

// CodexConfig is the path of the box's config.toml.
func (b *Box) CodexConfig() string { return filepath.Join(b.Home, ".codex", "config.toml") }
