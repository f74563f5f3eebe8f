package providers

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"autodev/shared/protocol"
)

func TestTheTestedVersionsAreThoseThatTheTestsInstall(t *testing.T) {
	manifest, err := os.ReadFile("../../../../package.json")
	if err != nil {
		t.Fatal(err)
	}
	for name, program := range known {
		if name == protocol.ACP {
			continue
		}
		if pin := fmt.Sprintf("%q: %q", program.npm, program.tested); !strings.Contains(string(manifest), pin) {
			t.Errorf("package.json lacks %s; update the entry for %s in providers.go", pin, name)
		}
		if Untested(name, program.tested) != "" || Untested(name, "99.0.0") == "" {
			t.Errorf("%s: want a warning for every other version, and no other", name)
		}
	}
}
