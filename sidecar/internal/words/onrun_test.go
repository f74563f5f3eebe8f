package words

import "testing"

func TestOnlyCommandsAboutTheRunAreGivenItsID(t *testing.T) {
	for text, want := range map[string]string{
		`autodev answer n3 "your answer"`:              `autodev answer n3 "your answer" --run X`,
		"raise maxCostUsd, then autodev confirm":       "raise maxCostUsd, then autodev confirm --run X",
		"use `autodev approve` or `autodev deny g1`.":  "use `autodev approve --run X` or `autodev deny g1 --run X`.",
		"`autodev run` watches, `autodev run GOAL` no": "`autodev run --run X` watches, `autodev run GOAL` no",
		"autodev pause --run Y":                        "",
		"autodev runs":                                 "",
		"`autodev accounts add`":                       "",
		"builder asks to run: echo autodev start":      "",
	} {
		if want == "" {
			want = text
		}
		if got := OnRun(text, "X"); got != want || OnRun(text, "") != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}
