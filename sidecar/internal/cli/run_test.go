package cli

import (
	"io"
	"strings"
	"testing"

	"autodev/sidecar/internal/project"
)

func TestGoalOnStdinInAnotherEncodingIsRefused(t *testing.T) {
	t.Setenv(project.EnvHome, t.TempDir())
	for name, goal := range map[string]string{"Latin-1": "caf\xe9", "UTF-16 with no mark": "g\x00o\x00"} {
		var stderr strings.Builder
		code := Main(t.Context(), []string{"-C", t.TempDir(), "run", "-"}, strings.NewReader(goal), io.Discard, &stderr)
		if code != exitUsage || !strings.Contains(stderr.String(), "not UTF-8") {
			t.Errorf("%s: exit code %d, %s", name, code, &stderr)
		}
	}
}
