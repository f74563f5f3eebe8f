package complete

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"autodev/sidecar/internal/project"
)

func TestCompletionOffersWhatFitsAtTheCursor(t *testing.T) {
	known := names{participants: []string{"critic"}, accounts: []string{"work1"}}
	complete := func(text string, offset int) Completion {
		if strings.HasPrefix(text, "---") {
			return completeSettings(text, offset, known)
		}
		return completeConfig(text, offset, known)
	}
	// | is the cursor. With no result, the label must not be offered.
	for _, c := range []struct{ typed, label, result string }{
		{`{|}`, "maxTurns", `{"maxTurns": }`},
		{`{"max|"}`, "maxTurns", `{"maxTurns": }`},
		{`{"max|}`, "maxTurns", `{"maxTurns": }`},
		{`{"ma|x": 3}`, "maxTurns", `{"maxTurns": 3}`},
		{`{|, "MaxTurns": 3}`, "maxTurns", ``},
		{`{"checks": [{"name": "}{", |}]}`, "run", `{"checks": [{"name": "}{", "run": }]}`},
		{`{"checks": [{|}]}`, "maxTurns", ``},
		{`{"checks": [{}], |}`, "run", ``},
		{`{"checks": [|]}`, "run", ``},
		{`{"gateMode": |}`, "auto", `{"gateMode": "auto"}`},
		{`{"gateMode": "gated" |}`, "auto", ``},
		{`{"auditor": "|"}`, "critic", `{"auditor": "critic"}`},
		{`{"checks": [{"quiet": t|}]}`, "true", `{"checks": [{"quiet": true}]}`},
		{`{"pool": ["codex", "w|"]}`, "work1", `{"pool": ["codex", "work1"]}`},
		{`{"pool": |}`, "work1", ``},
		{`{"gateAutoDeny": [|]}`, "work1", ``},
		{"---\naccount: w|\n---\n", "work1", "---\naccount: work1\n---\n"},
		{"{ // |\n}", "maxTurns", ``},
		{"---\npro|\n---\n", "provider", "---\nprovider: \n---\n"},
		{"---\nprovider: claude\n|\n---\n", "provider", ""},
		{"---\nprovider: cl|au\n---\n", "claude", "---\nprovider: claude\n---\n"},
		{"---\nprovider:|", "codex", "---\nprovider: codex"},
		{"---\n---\nprovider: |", "codex", ""},
	} {
		text := strings.Replace(c.typed, "|", "", 1)
		completion, got := complete(text, strings.Index(c.typed, "|")), ""
		if i := slices.IndexFunc(completion.Suggestions, func(s Suggestion) bool { return s.Label == c.label }); i >= 0 {
			got = text[:completion.Start] + completion.Suggestions[i].Text + text[completion.End:]
		}
		if got != c.result {
			t.Errorf("%q with %s: got %q, want %q", c.typed, c.label, got, c.result)
		}
	}
}

func TestEveryDefaultLoginIsOffered(t *testing.T) {
	got := namesIn(project.Project{Root: t.TempDir(), Dir: t.TempDir()}).accounts
	if !slices.Equal(got, []string{"claude", "codex", "gemini", "opencode"}) {
		t.Errorf("got %q", got)
	}
}

func TestCompletionSurroundsTheCursorInAnyText(t *testing.T) {
	pieces := []string{"{", "}", "[", "]", ":", ",", `"`, `\`, `"checks"`, `"gateAutoDeny"`, "//", "/*", "\n", " ", "---\n", "provider"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		offset := rapid.IntRange(0, len(text)).Draw(t, "offset")
		for _, c := range []Completion{completeConfig(text, offset, names{}), completeSettings(text, offset, names{})} {
			if len(c.Suggestions) > 0 && (c.Start > offset || c.End < offset || c.End > len(text)) {
				t.Fatalf("it replaces %d to %d", c.Start, c.End)
			}
		}
	})
}
