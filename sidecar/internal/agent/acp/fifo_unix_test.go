//go:build unix

package acp

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"autodev/sidecar/internal/agent"
)

func TestAConfigThatIsAFIFOIsRefused(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"opencode.json", "rules.toml"} {
		if err := syscall.Mkfifo(filepath.Join(dir, name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_, configErr := opencodeConfigs(agent.Turn{Dir: dir, Env: []string{"HOME=" + t.TempDir()}})
	for _, err := range []error{configErr, copyGeminiRules(dir, t.TempDir())} {
		if err == nil || !strings.Contains(err.Error(), "named pipe") {
			t.Errorf("got %v", err)
		}
	}
}
