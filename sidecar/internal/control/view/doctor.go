package view

import (
	"cmp"
	"slices"
	"strings"

	"autodev/shared/protocol"
)

var (
	sound  = protocol.Sign{Tone: protocol.ToneGood, Glyph: "✓"}
	faulty = protocol.Sign{Tone: protocol.ToneBad, Glyph: "✗"}
	unused = protocol.Sign{Tone: protocol.ToneFaint, Glyph: "-"}
)

// Diagnosis says what doctor found, and how to fix each fault.
func Diagnosis(d protocol.Diagnosis) []protocol.Section {
	var found []protocol.Line
	for _, health := range d.Agents {
		found = append(found, healthLines(health, d.OK)...)
	}
	found = append(found, sandboxLines(d.Sandbox)...)
	if d.Phone != nil {
		facts := PhoneFacts(*d.Phone)
		found = append(found, signed(sound, "phone: %s", facts[0].Text))
		for _, warning := range facts[1:] {
			found = append(found, urgent("Warning: %s", warning.Text))
		}
	}
	for _, problem := range d.Problems {
		found = append(found, signed(faulty, "%s", problem))
	}
	all := []protocol.Section{section("", found...)}
	signs := map[protocol.LiveResult]protocol.Sign{protocol.LivePassed: sound, protocol.LiveFailed: faulty, protocol.LiveSkipped: unused}
	for _, test := range d.Live {
		steps := linesOf(test.Steps, func(step protocol.LiveStep) protocol.Line {
			return signed(signs[step.Result], "%s: %s", step.Name, step.Text)
		})
		// Below a title, the fix would be wrapped, and could not be copied.
		all = append(all, sections(section(Dotted("Live on @"+test.Account, test.Model), steps...), section("", fix(test.Fix)))...)
	}
	return append(append(all, Withdrawn(d.Withdrawals)...), sections(section("", when(d.OK, plain("Nothing here would stop a run."))))...)
}

// healthLines does not mark a problem as a fault if the team can run without that agent.
func healthLines(health protocol.AgentHealth, canRun bool) []protocol.Line {
	name := string(health.Provider) + when(health.Account != "", " @"+health.Account) + when(len(health.UsedBy) > 0, " ("+commas(health.UsedBy...)+")")
	return nonZero(
		when(health.Problem == "", signed(sound, "%s: ready, %s %s", name, health.Version, health.Path)),
		when(health.Problem != "", signed(cmp.Or(when(canRun, unused), faulty), "%s: %s", name, health.Problem)),
		fix(health.Fix),
		when(health.Standby != "", plain("Until then its work goes to @%s.", health.Standby)),
		when(health.Warning != "", urgent("Warning: %s", health.Warning)))
}

var products = map[protocol.Provider]string{"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "opencode": "opencode"}

// agentRows is for someone who has yet to start. One agent is enough, so once one is ready the others step aside.
func agentRows(agents []protocol.AgentHealth) (rows []protocol.AgentRow) {
	anyReady := slices.ContainsFunc(agents, func(health protocol.AgentHealth) bool { return health.Problem == "" })
	for _, health := range agents {
		product := products[health.Provider]
		sign := protocol.Sign{Icon: "circle-large"}
		if health.Problem == "" {
			sign = protocol.Sign{Icon: "pass-filled", Tone: protocol.ToneGood}
		} else if health.Installed {
			sign = protocol.Sign{Icon: "warning", Tone: protocol.ToneUrgent}
		}
		sign.Label = cmp.Or(product, strings.Join(health.Command, " "), string(health.Provider))
		rows = append(rows, protocol.AgentRow{
			Line:    protocol.Line{Sign: sign, Text: cmp.Or(when(!health.Installed, "not installed"), health.Version)},
			Problem: when(health.Installed || health.Fix == "", health.Problem), Fix: health.Fix,
			Spare: anyReady && !health.Installed && product != "",
		})
	}
	return rows
}

func sandboxLines(c protocol.Confinement) []protocol.Line {
	lines := nonZero(cmp.Or(when(c.Mechanism != "", signed(sound, "sandbox: %s", c.Mechanism)), signed(unused, "sandbox: off. %s", c.Why)))
	for _, gap := range c.Gaps {
		lines = append(lines, plain("Open: %s", gap))
	}
	return append(lines, when(c.Fix != "", plain("To confine agents well, %s.", c.Fix)), when(c.Unanswered, plain("Until then, a start asks whether to go without.")))
}

func fix(command string) protocol.Line { return when(command != "", code("Fix: "+command)) }

// Declared says what account was added, and what is left to do.
func Declared(added protocol.AddedAccount) []protocol.Section {
	return sections(
		section("", plain("Added @%s: %s.", added.Name, AccountFacts(added.Account)), when(added.Problem != "", signed(faulty, "%s", added.Problem)), fix(added.Fix)),
		section("", plain(`To use it, add %q to "pool" in %s, or "account: %[1]s" to a participant's file.`, added.Name, configFile)))
}
