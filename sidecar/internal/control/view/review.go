package view

import (
	"cmp"
	"fmt"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// shownFailedTurns is how many are enough to see why a run has not completed.
const shownFailedTurns = 3

// Review is what a person reads before they take a run's work.
func Review(report protocol.Report) protocol.ReviewView {
	review := protocol.ReviewView{
		Actions: reviewActions(report), Statements: Statements(report), Totals: ChangeTotals(report), LeftOut: sections(LeftOut(report.LeftOut)),
		Risks: sections(section("Risks", Risks(report)...), when(report.Status != protocol.Completed, FailedTurns(report.FailedTurns, shownFailedTurns))),
	}
	if tests := sections(ChangedTests(report)); len(report.FailWithOldTests) > 0 {
		review.Risks = append(tests, review.Risks...)
	} else {
		review.Tests = tests
	}
	for _, row := range criterionRows(report.Criteria) {
		evidence := protocol.Evidence{CriterionRow: row, Lines: proofLines(row.Criterion, nil)}
		evidence.Proofs = nil // Lines has them.
		review.Criteria = append(review.Criteria, evidence)
	}
	return review
}

func reviewActions(report protocol.Report) (offered []protocol.Action) {
	all, changed := Actions(report.RunView), len(report.Changes) > 0
	for _, name := range []string{"branch", "merge", "restoreStart"} {
		action := all[slices.IndexFunc(all, func(a protocol.Action) bool { return a.Name == name })]
		if name == "merge" && canMerge(report.RunView) || changed && (name == "branch" || name == "restoreStart" && !isReadOnly(report.RunView)) {
			offered = append(offered, action)
		}
	}
	return offered
}

// Statements are the audit's last verdict, and the team's last claim of done.
func Statements(report protocol.Report) (all []protocol.Statement) {
	if audit := report.Audit; audit != nil {
		title := cmp.Or(when(!audit.Accepted, "The last audit sent the work back"),
			when(report.Status == protocol.Completed, "The audit accepted the work"), "The last audit accepted the work as it was then")
		all = append(all, protocol.Statement{Title: title, Text: audit.Text})
	}
	if report.Summary != "" {
		all = append(all, protocol.Statement{Title: "The team's last summary", Text: report.Summary})
	}
	return all
}

// ChangeTotals is the size of the team's change.
func ChangeTotals(report protocol.Report) string {
	switch {
	case report.ChangesProblem != "":
		return "The files could not be listed"
	case len(report.Changes) == 0:
		return "No file has changed"
	}
	return fmt.Sprintf("%s changed, +%d −%d", words.Count(len(report.Changes), "file"), report.Added, report.Deleted)
}

// ChangedTests says what the run did to the tests that it began with, and why the audit let it.
func ChangedTests(report protocol.Report) protocol.Section {
	isNeeded := len(report.FailWithOldTests) > 0
	list := protocol.Section{Title: cmp.Or(when(isNeeded, "The checks pass only with changed tests"), "Changed tests")}
	for _, test := range report.ChangedTests {
		what := commas(append([]string{words.OnOneLine(test.Path) + " was " + string(test.Kind)}, test.Findings...)...)
		why := cmp.Or(when(test.Why != "", " The audit says: "+test.Why), when(isNeeded, " No audit has given a reason."))
		list.Lines = append(list.Lines, toned(when(isNeeded, protocol.ToneUrgent), "%s.%s", what, why))
	}
	list.Notes = nonZero(when(isNeeded, faint("With those files as the run found them, %s would fail: %s.",
		words.Count(len(report.FailWithOldTests), "check"), listed(report.FailWithOldTests))))
	return list
}

// Risks are the reasons to doubt a run's work, the gravest first.
func Risks(report protocol.Report) (risks []protocol.Line) {
	add := func(applies bool, tone protocol.Tone, format string, args ...any) {
		if applies {
			risks = append(risks, toned(tone, format, args...))
		}
	}
	const bad, doubtful = protocol.ToneBad, protocol.ToneUrgent
	add(report.ChangesProblem != "", bad, "The files could not be listed: %s", report.ChangesProblem)
	for _, c := range report.Criteria {
		add(c.State == protocol.CriterionFailed, bad, "%s is not met: %s", c.ID, c.Text)
	}
	if len(report.Changes) > 0 {
		failing := slices.DeleteFunc(slices.Clone(report.Checks), func(r protocol.CheckResult) bool { return r.Passed || report.ChecksOpening })
		risks = append(risks, Unready(report.Status, failing)...)
	}
	for _, c := range report.Criteria {
		add(c.State == protocol.CriterionUnproved, doubtful, "%s could be neither run nor judged here: %s", c.ID, c.Text)
		for i, proof := range c.Proofs {
			isMended := slices.ContainsFunc(c.Proofs[i+1:], func(later protocol.ProofRecord) bool { return later.Withdrawn == "" })
			add(proof.Withdrawn != "", doubtful, "The audit %s a proof of %s: %s", cmp.Or(when(isMended, "mended"), "withdrew"), c.ID, proof.Withdrawn)
		}
	}
	for _, check := range report.Checks {
		add(check.Flaky, doubtful, "The check %q is flaky: it failed, and then passed with the files unchanged.", check.Name)
	}
	add(report.Status == protocol.Completed && len(report.Checks) == 0, doubtful, "No check has run. Name your tests under checks in .autodev/config.json.")
	add(len(report.Losses) > 0, doubtful, "The run deleted or overwrote %s of yours, which the report lists.", words.Count(len(report.Losses), "ignored file"))
	return risks
}

// FailedTurns says whose the latest were, and how each failed.
func FailedTurns(turns []protocol.FailedTurn, shown int) protocol.Section {
	var lines []protocol.Line
	earlier := max(len(turns)-shown, 0)
	for _, turn := range turns[earlier:] {
		how := cmp.Or(map[protocol.Outcome]string{
			protocol.OutcomeSilent: "ended without a post",
			protocol.OutcomeLost:   "was cut short, as AutoDev or the machine stopped",
		}[turn.Outcome], "failed")
		line := plain("%s's turn%s %s%s.", turn.From, when(turn.Lane != "", " in the lane "+turn.Lane), how, when(turn.Times > 1, fmt.Sprintf(", %d times", turn.Times)))
		line.Detail, line.At = "{at}", turn.TS
		lines = append(lines, line, block(turn.Problem))
	}
	list := section("Turns that failed", lines...)
	list.Notes = nonZero(when(earlier > 0, faint("The report's JSON also has %s.", words.Count(earlier, "earlier one"))))
	return list
}

// Criteria has each one's state, and the audit's word on it.
func Criteria(report protocol.Report) protocol.Section {
	var lines []protocol.Line
	for _, c := range report.Criteria {
		lines = append(lines, criterionLine(c), auditSays(c))
	}
	return section("Criteria", lines...)
}

// Checks has each one's outcome, and the last output of one that failed.
func Checks(report protocol.Report) protocol.Section {
	var lines []protocol.Line
	for _, check := range report.Checks {
		lines = append(lines, CheckLine(check, report.ChecksOpening), when(!check.Passed, block(check.Tail)))
	}
	list, note := section("What was checked", lines...), "That is when they last ran, which may be before the latest changes."
	switch {
	case len(lines) == 0:
		note = "No check has run."
	case report.ChecksOpening:
		note = "That was before any work."
	case report.Status == protocol.Completed:
		note = "That is on the finished work."
	}
	list.Notes = nonZero(faint("%s", note))
	return list
}
