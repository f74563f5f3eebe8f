package report

import (
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
)

func TestSwarmsReportNamesEveryTaskDecisionHandoffAndSuccession(t *testing.T) {
	seat := func(name string) protocol.Seat { return protocol.Seat{Name: name, Account: name} }
	summary := New(protocol.RunView{Run: "r", Spend: protocol.Spend{Turns: 5}, SpendBy: map[string]protocol.Spend{"a": {Turns: 2}}, Swarm: &protocol.SwarmView{LeadView: protocol.LeadView{
		Lanes: []protocol.LaneView{{Task: "x", Brief: "Parse a | b", State: protocol.TaskMerged, SentBack: 1, Spend: protocol.Spend{Turns: 3}}},
		Epochs: []protocol.Epoch{
			{Epoch: 1, Succession: protocol.Succession{Kind: protocol.FirstClaim, To: seat("a")}},
			{Epoch: 2, Succession: protocol.Succession{Kind: protocol.Handover, To: seat("b"), Why: "it is low", Packet: "lead.json"}, Acceptance: &protocol.Acceptance{}},
			{Epoch: 3, Succession: protocol.Succession{Kind: protocol.Takeover, To: seat("c"), Why: "it died"}},
		},
	}}})
	summary.AddAct(protocol.Act{From: "x", Decide: &protocol.Decision{Options: []string{"tabs", "spaces"}, Choice: "tabs", Why: "<b>gofmt", Reverse: "reformat."}})
	summary.AddAct(protocol.Act{From: "x", Handoff: &protocol.LaneHandoff{AccountHandoff: protocol.AccountHandoff{
		From: protocol.HandoffSide{Account: "c"}, To: protocol.HandoffSide{Account: "d"}, Why: "it is spent", Packet: "x.json", Accepted: true,
	}}})

	text := Markdown(summary.Report, time.UTC)
	for _, want := range []string{
		`| x | merged · sent back 1 time | Parse a \| b |`,
		`**x** chose: tabs. Options: tabs; spaces. Why: \<b>gofmt. To reverse it: reformat.`,
		"**packet accepted** x: \\@c (capacity unknown) → \\@d (capacity unknown), because it is spent. (a lane, Mon 1 Jan 00:00) `x.json`",
		"**b** on \\@b, after a handover, because it is low. Its packet was accepted. (epoch 2, Mon 1 Jan 00:00) `lead.json`",
		"**c** on \\@c, after a takeover, because it died. It had no packet",
		"| **total** | 5 |",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}
