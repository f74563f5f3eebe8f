package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

var criterionSigns = map[protocol.CriterionState]protocol.Sign{
	protocol.CriterionOpen:     {Tone: protocol.ToneFaint, Icon: "circle-large", Glyph: "○"},
	protocol.CriterionProved:   {Tone: protocol.ToneGood, Icon: "verified-filled", Glyph: "✓"},
	protocol.CriterionJudged:   {Tone: protocol.ToneGood, Icon: "law", Glyph: "✓"},
	protocol.CriterionUnproved: {Tone: protocol.ToneUrgent, Icon: "question", Glyph: "?"},
	protocol.CriterionFailed:   {Tone: protocol.ToneBad, Icon: "error", Glyph: "✗"},
}

// CriterionRows gives each criterion the sign of its state.
func CriterionRows(criteria []protocol.Criterion) (rows []protocol.CriterionRow) {
	for _, c := range criteria {
		sign := criterionSigns[c.State]
		sign.Label = string(c.State)
		rows = append(rows, protocol.CriterionRow{Criterion: c, Sign: sign})
	}
	return rows
}

// CriteriaTally counts the criteria in each state. It is empty if there are none.
func CriteriaTally(criteria []protocol.Criterion) string {
	return when(len(criteria) > 0, "Criteria: "+rules.Tally(criteria))
}

// CriteriaSign sums the criteria up, in the sign of the one that is furthest from met. It is nil if there is nothing to say.
func CriteriaSign(run protocol.RunView) *protocol.Sign {
	if run.Examining {
		return &protocol.Sign{Label: "The examiner is " + cmp.Or(when(len(run.Criteria) > 0, "revising"), "writing") + " the criteria", Tone: protocol.ToneActive, Icon: "loading", Glyph: "…"}
	}
	for _, state := range []protocol.CriterionState{
		protocol.CriterionFailed, protocol.CriterionUnproved, protocol.CriterionOpen, protocol.CriterionProved, protocol.CriterionJudged,
	} {
		if slices.ContainsFunc(run.Criteria, func(c protocol.Criterion) bool { return c.State == state }) {
			sign := criterionSigns[state]
			sign.Label = CriteriaTally(run.Criteria)
			return &sign
		}
	}
	return nil
}

// Proofs has a section for each criterion, with all that its proofs did.
func Proofs(proofs protocol.Proofs) (all []protocol.Section) {
	for _, row := range CriterionRows(proofs.Criteria) {
		s := section(row.ID+": "+row.Text, toned(row.Sign.Tone, "%s %s%s", row.Sign.Glyph, row.Sign.Label, when(row.Keeps, ", and was to be kept")),
			when(row.Why != "", plain("The audit says: %s", row.Why)), when(len(row.Proofs) == 0, faint("It has no proof.")))
		for _, record := range row.Proofs {
			s.Lines = append(s.Lines, proofLines(record, proofs.Files[record.Digest], quoted)...)
		}
		all = append(all, s)
	}
	return sections(append(all, section("The audit's screenshots", linesOf(proofs.Screenshots, code)...))...)
}

// proofLines has asCode draw each command, file and output.
func proofLines(record protocol.ProofRecord, files map[string]string, asCode func(string) []protocol.Line) []protocol.Line {
	lines := append([]protocol.Line{plain("The %s's proof runs:", record.By)}, asCode(record.Run)...)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		lines = append(append(lines, plain("Its file %s is:", path)), asCode(files[path])...)
	}
	lines = append(lines, outcomeLines("base", &record.Base, asCode)...)
	lines = append(lines, outcomeLines("result", record.Result, asCode)...)
	return append(lines, nonZero(when(record.Withdrawn != "", urgent("The audit withdrew it: %s", record.Withdrawn)))...)
}

func outcomeLines(side string, result *protocol.CheckResult, asCode func(string) []protocol.Line) []protocol.Line {
	if result == nil {
		return nil
	}
	outcome := plain("On the %s it %s.", side, cmp.Or(when(result.Passed, "passed"), strings.TrimSuffix(result.Problem, ".")))
	return append([]protocol.Line{outcome}, asCode(result.Tail)...)
}

// quoted is set in, so that output cannot pass for what AutoDev says of it.
func quoted(text string) (lines []protocol.Line) {
	for line := range strings.Lines(strings.TrimRight(text, "\n")) {
		lines = append(lines, code("│ "+strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
	}
	return lines
}
