package project_test

import (
	"strings"
	"testing"

	"autodev/sidecar/internal/project"
)

func TestAllowingChangesNothingElse(t *testing.T) {
	for text, want := range map[string]string{
		"// Mine.\n{}":                         "// Mine.\n{\n  \"sandbox\": {\"ports\": [80]}}",
		`{"maxTurns": 3}`:                      "{\n  \"sandbox\": {\"ports\": [80]},\"maxTurns\": 3}",
		`{"sandbox": {/* Why. */ "env": []}}`:  `{"sandbox": {"ports": [80], /* Why. */ "env": []}}`,
		`{"sandbox": {"ports": [/* None */]}}`: `{"sandbox": {"ports": [80/* None */]}}`,
		`{"sandbox": {"ports": [8080]}}`:       `{"sandbox": {"ports": [80, 8080]}}`,
		`{"sandbox": {"ports": [1, 80]}}`:      `{"sandbox": {"ports": [1, 80]}}`,
		`{"sandbox": {"ports": 1}}`:            "",
	} {
		if got, err := project.Allowing(text, "ports", "80"); strings.TrimSuffix(got, "\n") != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}
