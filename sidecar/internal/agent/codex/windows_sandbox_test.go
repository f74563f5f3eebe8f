package codex

import (
	"encoding/json"
	"errors"
	"testing"

	"autodev/sidecar/internal/agent"
)

func TestOnlyWindowsUnelevatedSandboxIsUnusable(t *testing.T) {
	for _, test := range []struct {
		goos, sandbox string
		unusable      bool
	}{{"windows", "unelevated", true}, {"windows", "elevated", false}, {"linux", "unelevated", false}} {
		var user config
		if err := json.Unmarshal([]byte(`{"windows":{"sandbox":"`+test.sandbox+`"}}`), &user); err != nil {
			t.Fatal(err)
		}
		err := user.checkOwnSandbox(test.goos)
		if failure, ok := errors.AsType[*agent.Failure](err); test.unusable != (ok && failure.Kind == agent.Unusable) {
			t.Errorf("%+v gave %v", test, err)
		}
	}
}
