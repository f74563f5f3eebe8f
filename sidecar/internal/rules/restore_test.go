package rules_test

import (
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

func TestAStartLiftsAPauseWhateverCameBetween(t *testing.T) {
	turns := func(n int, line string) string { return strings.Repeat("-> builder...\n"+line+"\n", n) }
	causes := map[protocol.Cause]string{
		protocol.CauseSilence:  turns(3, "builder ends silent"),
		protocol.CauseTurns:    "config {\"maxTurns\": 2}\n" + turns(1, "builder: work_done +a") + turns(1, "builder: work_done +b"),
		protocol.CauseTalk:     "config {\"maxTalkTurns\": 1}\n" + turns(1, "builder: say") + turns(1, "builder ends silent"),
		protocol.CauseWait:     "config {\"maxWaitMin\": 0}\n" + turns(1, "builder: wait"),
		protocol.CauseAudit:    "config {\"maxAcceptChecks\": 1}\n" + turns(1, "builder: done") + "-> audit...\naudit: reject No.",
		protocol.CauseDeadline: "after 2h",
	}
	status := func(change protocol.StatusChange) protocol.Entry { return protocol.Entry{Status: &change} }
	between := map[string][]protocol.Entry{
		"nothing":              nil,
		"a restore":            {{Restoring: &protocol.Restoring{}}, {Restoring: &protocol.Restoring{Done: true}}},
		"a stop":               {status(protocol.StatusChange(rules.Stopped()))},
		"an error":             {status(protocol.StatusChange{Status: protocol.Errored})},
		"a wait for the board": {status(protocol.StatusChange{Status: protocol.Waiting})},
	}
	for cause, transcript := range causes {
		for name, entries := range between {
			t.Run(string(cause)+", then "+name, func(t *testing.T) {
				r := newRun(teamOf("builder"))
				r.record(protocol.Entry{Deadline: protocol.At(r.now.Add(time.Hour))})
				for line := range strings.SplitSeq(transcript, "\n") {
					if err := r.play(line); err != nil {
						t.Fatalf("%s: %v", line, err)
					}
				}
				next := func() rules.Step {
					return rules.Budget{SpentUSD: r.CostUSD(), MaxUSD: r.team.Config.MaxCostUSD, Deadline: r.Deadline}.Limit(r.Next(r.team, r.policy, r.now), r.now)
				}
				pause, _ := next().(rules.Stop)
				if pause.Cause != cause {
					t.Fatalf("got %s", r.describe(next()))
				}
				r.record(status(protocol.StatusChange(pause)))
				for _, entry := range entries {
					r.record(entry)
				}
				r.start()
				if _, speaks := next().(rules.Speak); !speaks {
					t.Errorf("got %s", r.describe(next()))
				}
			})
		}
	}
}
