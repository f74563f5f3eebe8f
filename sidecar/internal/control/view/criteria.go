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

func criterionSign(c protocol.Criterion) protocol.Sign {
	sign := criterionSigns[c.State]
	sign.Label = string(c.State)
	return sign
}

func criterionRows(criteria []protocol.Criterion) (rows []protocol.CriterionRow) {
	for _, c := range criteria {
		rows = append(rows, protocol.CriterionRow{Criterion: c, Sign: criterionSign(c)})
	}
	return rows
}

// CriteriaLines has one for an examiner at work, and one for each criterion.
func CriteriaLines(run protocol.RunView) (lines []protocol.Line) {
	if run.Examining {
		lines = append(lines, protocol.Line{Sign: *CriteriaSign(run)})
	}
	return append(lines, linesOf(run.Criteria, criterionLine)...)
}

func criterionLine(c protocol.Criterion) protocol.Line {
	return signed(criterionSign(c), "%s: %s", c.ID, c.Text)
}

func auditSays(c protocol.Criterion) protocol.Line {
	return when(c.Why != "", plain("The audit says: %s", c.Why))
}

// criteriaTally counts the criteria in each state. It is empty if there are none.
func criteriaTally(criteria []protocol.Criterion) string {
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
			sign.Label = criteriaTally(run.Criteria)
			return &sign
		}
	}
	return nil
}

// Proofs has a section for each criterion, with all that its proofs did.
func Proofs(proofs protocol.Proofs) (all []protocol.Section) {
	for _, c := range proofs.Criteria {
		head := criterionLine(c)
		head.Detail = when(c.Keeps, "it was to be kept")
		all = append(all, section("", append(nonZero(head, auditSays(c)), proofLines(c, proofs.Files)...)...))
	}
	return sections(append(all, Screenshots(proofs.Screenshots))...)
}

// Evidence is what the proofs did, of those criteria that have any.
func Evidence(criteria []protocol.Criterion) protocol.Section {
	var lines []protocol.Line
	for _, c := range criteria {
		if len(c.Proofs) > 0 {
			lines = append(append(lines, criterionLine(c)), proofLines(c, nil)...)
		}
	}
	return section("Proofs", lines...)
}

// Screenshots lists those of the accepting audit.
func Screenshots(paths []string) protocol.Section {
	return protocol.Section{
		Title: "The audit's screenshots", Lines: linesOf(paths, func(path string) protocol.Line { return protocol.Line{Path: path} }),
		Notes: nonZero(when(len(paths) > 0, faint("The Review tab shows them, in the editor and in the browser."))),
	}
}

// proofLines tells of all that a criterion's proofs did. files has those of each proof, by its digest, if they are wanted.
func proofLines(c protocol.Criterion, files map[string]map[string]string) []protocol.Line {
	lines := nonZero(when(len(c.Proofs) == 0, faint("It has no proof.")))
	ran := func(side string, result protocol.CheckResult) {
		lines = append(lines, plain("On the %s it %s.", side, cmp.Or(when(result.Passed, "passed"), strings.TrimSuffix(result.Problem, "."))), block(result.Tail))
	}
	for _, proof := range c.Proofs {
		lines = append(lines, plain("The %s's proof runs:", proof.By), block(proof.Run))
		for _, path := range slices.Sorted(maps.Keys(files[proof.Digest])) {
			lines = append(lines, plain("Its file %s is:", path), block(files[proof.Digest][path]))
		}
		if ran("base", proof.Base); proof.Result != nil {
			ran("result", *proof.Result)
		}
		lines = append(lines, when(proof.Withdrawn != "", urgent("The audit withdrew it: %s", proof.Withdrawn)))
	}
	return nonZero(lines...)
}

// block is a script or its output, as one line of code. It is zero for a blank one.
func block(text string) protocol.Line {
	return when(strings.TrimSpace(text) != "", protocol.Line{Text: strings.Trim(text, "\n"), Code: true, Quoted: true})
}
