package view

import (
	"cmp"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// LevelTone is the tone of an account's headroom.
func LevelTone(level protocol.Level) protocol.Tone {
	return map[protocol.Level]protocol.Tone{
		protocol.LevelOK: protocol.ToneGood, protocol.LevelLow: protocol.ToneUrgent, protocol.LevelCritical: protocol.ToneBad,
	}[level]
}

// headroom reads a capacity line, which is all that a lane or a handoff keeps of a reading.
// "capacity=ok 64% @work1" has the label "@work1" and the text "ok 64%".
func headroom(capacity string) protocol.Line {
	left, account, hasAccount := strings.Cut(strings.TrimPrefix(capacity, "capacity="), " @")
	level, _, _ := strings.Cut(left, " ")
	if left == "" || left == string(protocol.LevelUnknown) {
		left = "capacity unknown"
	}
	sign := protocol.Sign{Label: when(hasAccount, "@"+account), Icon: "dashboard", Tone: LevelTone(protocol.Level(level))}
	return protocol.Line{Sign: sign, Text: left}
}

// Gauge is what is left of an account, and what stands in its way.
func Gauge(c protocol.Capacity) protocol.Gauge {
	gauge := protocol.Gauge{Capacity: c, Tone: LevelTone(c.Level), Facts: commas(string(c.Provider), when(c.Metered, "paid per use"))}
	for _, window := range c.Windows {
		gauge.Left = append(gauge.Left, int(min(max(100-window.UsedPercent, 0), 100)))
	}
	obstacle := when(c.Reason != "", faint("%s", c.Reason))
	switch {
	case c.Bar == protocol.BarLogin:
		obstacle = plain("Set aside: %s", c.Reason)
	case c.Bar != "" && c.ResetsAt.IsZero():
		obstacle = plain("Spent: %s", c.Reason)
	case c.Bar != "":
		obstacle = protocol.Line{Text: "Spent until {at}: " + c.Reason, At: c.ResetsAt}
	}
	gauge.Notes = nonZero(obstacle, fix(c.Fix))
	for _, refusal := range c.Refusals {
		gauge.Notes = append(gauge.Notes, protocol.Line{Text: "Spent until {at} for the " + refusal.Model + " model.", At: refusal.Until})
	}
	if c.Bar == protocol.BarRefused || len(c.Refusals) > 0 {
		gauge.Notes = append(gauge.Notes, faint("To try it again now: %s %s", RetryCommand, c.Account))
	}
	if c.Cap != nil && c.Headroom == nil {
		gauge.Notes = append(gauge.Notes, plain("Its cap of %g%% has no reading to lower.", *c.Cap))
	} else if c.Cap != nil {
		gauge.Notes = append(gauge.Notes, plain("Capped at %g%% for a drill.", *c.Cap))
	}
	return gauge
}

// RetryCommand has accounts tried again now.
const RetryCommand = "autodev accounts retry"

// LacksAccount reports whether a run sleeps, or has stopped, until an account has room.
func LacksAccount(run protocol.RunView) bool {
	return run.Status == protocol.RateLimited || run.Cause == protocol.CauseCapacity
}

func retryAction(run protocol.RunView) protocol.Action {
	barred := slices.ContainsFunc(run.Pool, func(c protocol.Capacity) bool { return c.Bar != "" || len(c.Refusals) > 0 })
	return sending(protocol.MethodRetry, protocol.RetryParams{}, protocol.Action{
		Name: "retry", Label: "Try accounts again now", Icon: "refresh", Done: Retried, Command: RetryCommand,
		Place: cmp.Or(when(LacksAccount(run), protocol.PlaceNext), when(barred && run.Status != protocol.Completed, protocol.PlaceHeader)),
	})
}

func gauges(run protocol.RunView) (list []protocol.Gauge) {
	if run.Capacity != nil {
		list = append(list, Gauge(*run.Capacity))
		list[0].Facts = Dotted("in use", list[0].Facts)
	}
	for _, c := range run.Pool {
		if run.Capacity == nil || c.Account != run.Capacity.Account {
			list = append(list, Gauge(c))
		}
	}
	return list
}

// AccountFacts says whose login an account is, and how it is used.
func AccountFacts(account protocol.Account) string {
	return commas(string(account.Provider), cmp.Or(when(account.Dir != "", "profile "+account.Dir), "default login"),
		when(account.Metered, "paid per use"), when(account.Slots > 1, words.Count(account.Slots, "slot")),
		when(account.Probe != "", "probed by `"+account.Probe+"`"))
}

// CostBasis goes with a figure in dollars, wherever there is room for it.
const CostBasis = "estimated at list prices, which a subscription is not charged"

func costTerm(team protocol.Team) protocol.Line {
	var own []string
	for _, p := range team.Participants {
		if p.Provider.NeedsCommand() {
			own = append(own, p.Name)
		}
	}
	return plain("It also pauses once it has spent $%.2f, %s.%s", team.Config.MaxCostUSD, CostBasis,
		when(len(own) > 0, " For "+listed(own)+", that counts only what the program reports."))
}

// payerTerms says who pays for the turns.
func payerTerms(proposal protocol.Proposal) protocol.Section {
	var lines []protocol.Line
	for _, payer := range proposal.Payers {
		lines = append(lines, payerLines(payer)...)
	}
	overage := urgent("Work goes on at your expense once a plan is used up (allowOverage is set).")
	return section("Paid for by", append(lines, when(proposal.Team.Config.AllowOverage, overage))...)
}

func payerLines(payer protocol.Payer) []protocol.Line {
	use := cmp.Or(when(len(payer.UsedBy) > 0, "for "+listed(payer.UsedBy)), "in the pool")
	line := func(tone protocol.Tone, facts string) protocol.Line {
		return toned(tone, "@%s, %s: %s", payer.Name, use, facts)
	}
	isUndeclared := payer.Account == protocol.Account{Name: string(payer.Provider), Provider: payer.Provider}
	switch {
	case payer.Problem != "":
		return nonZero(line(protocol.ToneBad, payer.Problem))
	case payer.Elsewhere:
		return nonZero(line("", "not on this machine; a worker may have it"))
	case isUndeclared && payer.Provider.NeedsCommand():
		return nonZero(line("", "AutoDev cannot see what this program spends"))
	case payer.KeyOverrides:
		return nonZero(line(protocol.ToneUrgent, "paid per use through "+payer.Keys[0]+", whatever login the account has. Unset it to spend a subscription."))
	}
	keys := urgent("@%s may pay per use through %s instead, if its own settings choose no login.", payer.Name, strings.Join(payer.Keys, " or "))
	return nonZero(line("", AccountFacts(payer.Account)), when(len(payer.Keys) > 0, keys))
}

// LiveTests is what the user agrees to before doctor spends their accounts.
func LiveTests(payers []protocol.Payer, sandbox protocol.Confinement) protocol.Screen {
	var lines []protocol.Line
	for _, payer := range payers {
		payer.UsedBy = append(slices.Clip(payer.UsedBy), "this test")
		lines = append(lines, payerLines(payer)...)
	}
	where := cmp.Or(when(sandbox.Mechanism != "", plain("They work in a scratch folder, inside the sandbox.")),
		urgent("They work in a scratch folder, with no sandbox. %s", sandbox.Why))
	return protocol.Screen{
		Question: "Spend these accounts?",
		Sections: []protocol.Section{section("Real agents will take two tiny turns on each of these accounts", append(lines, where)...)},
	}
}
