package browser

import (
	"encoding/json"
	"os"
	"testing"
)

func TestUsersGetTheVersionThatIsTested(t *testing.T) {
	var manifest struct{ DevDependencies map[string]string }
	data, err := os.ReadFile("../../../../package.json")
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	if want := "@playwright/mcp@" + manifest.DevDependencies["@playwright/mcp"]; err != nil || serverPackage != want {
		t.Errorf("serverPackage is %s, want %s (%v)", serverPackage, want, err)
	}
}
