package render

import (
	"cmp"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

const rowGoalChars = 40

// Runs is a row for each run, in columns.
func Runs(runs []protocol.RunRow) []string {
	var rows [][]string
	for _, run := range runs {
		id := Line(run.ID)
		if run.Past {
			id = Faint(id)
		}
		run.Sign.Glyph = cmp.Or(run.Sign.Glyph, "●") // A list has no spinner.
		rows = append(rows, []string{id, Sign(run.Sign), Line(words.Cut(run.Goal, rowGoalChars)), Faint(Line(run.Facts))})
	}
	return columns(rows)
}
