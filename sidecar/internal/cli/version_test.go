package cli

import (
	"encoding/json"
	"os"
	"testing"

	"autodev/shared/protocol"
)

func TestTheBinaryAndTheExtensionShareOneVersion(t *testing.T) {
	content, err := os.ReadFile("../../../package.json")
	if err != nil {
		t.Fatal(err)
	}
	var manifest struct{ Version string }
	if err := json.Unmarshal(content, &manifest); err != nil {
		t.Fatal(err)
	}
	if manifest.Version != protocol.Release {
		t.Errorf("package.json says %s, and protocol.Release %s", manifest.Version, protocol.Release)
	}
}
