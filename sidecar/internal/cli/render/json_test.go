package render

import (
	"strings"
	"testing"
)

func TestJSONCannotSteerATerminal(t *testing.T) {
	var out strings.Builder
	if err := JSON(&out, "<é>\x1b[2J\u009b2J\u202e\n"); err != nil {
		t.Fatal(err)
	}
	if want := `"<é>\u001b[2J\u009b2J\u202e\n"` + "\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
