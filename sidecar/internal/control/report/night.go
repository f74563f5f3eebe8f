package report

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

const (
	// shownRuns is how many of each group are named.
	shownRuns   = 12
	goalChars   = 60
	detailChars = 160
)

// Night is a project's runs on one page, most urgent first. Of the past ones it has only those that are still to merge.
func Night(night protocol.QueueReport, zone *time.Location) string {
	p := &page{zone: zone}
	p.line("# AutoDev in %s", plain(filepath.Base(night.Root)))
	p.block("%s.", cmp.Or(night.Summary, "No run is current or queued"))
	p.list(view.Held(night.Held))
	for _, group := range view.Groups {
		rows := slices.DeleteFunc(slices.Clone(night.Runs), func(row protocol.RunRow) bool {
			return view.GroupOf(row) != group || row.Past && group != view.GroupReady
		})
		if len(rows) > 0 {
			p.block("## %s", group.Title)
		}
		for _, row := range rows[:min(len(rows), shownRuns)] {
			p.run(row, group)
		}
		if len(rows) > shownRuns {
			p.line("- and %d more, which `autodev runs` lists", len(rows)-shownRuns)
		}
	}
	return p.text.String()
}

// run is one line, and one more for each thing that the user has to read.
func (p *page) run(row protocol.RunRow, group view.Group) {
	facts := []string{plain(words.Cut(row.Goal, goalChars))}
	if row.Status == protocol.Completed && row.Sign.Label != view.Status(row.Status).Label {
		facts = append(facts, plain(strings.ToLower(row.Sign.Label)))
	}
	if row.CostUSD > 0 {
		facts = append(facts, view.Dollars(row.CostUSD))
	}
	switch {
	case row.Pull != nil && row.Pull.Number > 0:
		facts = append(facts, plain(view.PullFacts(row.Pull))+": "+code(row.Pull.URL))
	case row.Merge != "":
		facts = append(facts, code(row.Merge))
	default:
		facts = append(facts, code(row.ID))
	}
	p.line("- %s", view.Dotted(facts...))
	for _, need := range row.NeedsYou {
		// A gate is approved only where its whole action and its warnings are shown.
		p.detail(view.Card(need).Summary, words.OnRun("autodev status", row.ID))
	}
	switch {
	case group == view.GroupNeedsYou && row.Status == protocol.Completed:
		p.detail(row.Pull.Reason, "")
	case len(row.NeedsYou) > 0:
	case group == view.GroupNeedsYou, group == view.GroupFailed:
		p.detail(row.Reason, row.Next)
	case group == view.GroupQueued && row.After != "":
		p.detail(row.Reason, "")
	}
}

func (p *page) detail(text, next string) {
	if text = plain(words.Cut(text, detailChars)); next != "" {
		text += " → " + code(next)
	}
	p.line("  - %s", text)
}
