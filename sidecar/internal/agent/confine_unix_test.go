//go:build unix

package agent

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestSettingsThatAreAFIFOAreNotWaitedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings.json")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	var settings map[string]any
	if ReadSettings(path, &settings); settings != nil {
		t.Errorf("read %v", settings)
	}
}
