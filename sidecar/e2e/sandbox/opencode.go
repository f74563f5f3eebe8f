package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
)

const opencodeConfig = `{
  "$schema": "https://opencode.ai/config.json",
  "autoupdate": false,
  "model": "anthropic/claude-sonnet-4-5",
  "enabled_providers": ["anthropic"],
  "provider": {"anthropic": {"options": {"baseURL": "%s/opencode/v1", "apiKey": "dummy"}}}
}
`

// AddOpencode puts the project's own opencode on the box's PATH, and points its
// config at the scripted model at modelURL.
func (b *Box) AddOpencode(modelURL string) {
	b.t.Helper()
	b.linkPinned("opencode")
	b.Setenv("OPENCODE_DISABLE_MODELS_FETCH", "1")
	b.Setenv("npm_config_offline", "true") // It would fetch a package for plugins as it starts.
	b.must(os.MkdirAll(filepath.Dir(b.OpencodeConfig()), 0o700))
	b.must(os.WriteFile(b.OpencodeConfig(), fmt.Appendf(nil, opencodeConfig, modelURL), 0o600))
}

// OpencodeConfig is the path of the box's opencode.json.
func (b *Box) OpencodeConfig() string {
	return filepath.Join(b.Home, ".config", "opencode", "opencode.json")
}
