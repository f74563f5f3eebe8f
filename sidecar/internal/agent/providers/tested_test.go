package providers

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestTheTestedVersionsAreThoseThatTheTestsInstall(t *testing.T) {
	manifest, err := os.ReadFile("../../../../package.json")
	if err != nil {
		t.Fatal(err)
	}
	for name, known := range tested {
		if pin := fmt.Sprintf("%q: %q", known.npm, known.version); !strings.Contains(string(manifest), pin) {
			t.Errorf("package.json lacks %s; update the entry for %s in tested.go", pin, name)
		}
		if Untested(name, known.version) != "" || Untested(name, "99.0.0") == "" {
			t.Errorf("%s: want a warning for every other version, and no other", name)
		}
	}
}
