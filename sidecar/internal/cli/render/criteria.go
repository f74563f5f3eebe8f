package render

import (
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
)

// Criteria has a line for each, and one for an examiner at work.
func Criteria(run protocol.RunView) (lines []string) {
	if run.Examining {
		lines = append(lines, Sign(*view.CriteriaSign(run)))
	}
	for _, row := range view.CriterionRows(run.Criteria) {
		row.Sign.Label = fmt.Sprintf("%-*s", len(protocol.CriterionUnproved), row.Sign.Label)
		lines = append(lines, Toned(row.Sign.Tone, row.Sign.Glyph+" "+row.Sign.Label)+" "+Faint(Line(row.ID))+" "+Line(row.Text))
	}
	return lines
}
