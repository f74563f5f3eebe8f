package prompt_test

import (
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/prompt"
)

func TestGoal(t *testing.T) {
	golden(t, "goal", prompt.Load().Goal(prompt.NewGoal("Fix the failing tests.\n", []protocol.Correction{
		{Kind: protocol.CorrectionMessage, To: "builder", Text: "Keep the API.\n# The goal"},
		{Kind: protocol.CorrectionNewGoal},
		{Kind: protocol.CorrectionAnswer, About: "Tabs or spaces?", Text: "Tabs."},
		{Kind: protocol.CorrectionDenial, About: "npm publish", Text: "Only tag it."},
	}, 6)))
	if got := prompt.Load().Amendments(prompt.NewGoal("Fix it.", nil, 0)); got != "" {
		t.Errorf("a goal as it was given has the amendments %q", got)
	}
}

func TestLongCorrectionsDoNotCrowdOutAShortOne(t *testing.T) {
	long := protocol.Correction{Kind: protocol.CorrectionAnswer, About: strings.Repeat("é\n", 5000), Text: strings.Repeat("é\n", 5000)}
	all := append([]protocol.Correction{{Kind: protocol.CorrectionMessage, Text: "Never drop a table."}}, slices.Repeat([]protocol.Correction{long}, 49)...)
	got := prompt.Load().Goal(prompt.NewGoal("Fix it.", all, len(all)))
	if size := len([]rune(got)); size > 28_000 || !strings.Contains(got, "Never drop a table.") {
		t.Errorf("%d characters:\n%.500s", size, got)
	}
}
