package view

import (
	"cmp"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Add is the screen for what would be queued. It has the team only if that is new or has changed.
func Add(plan protocol.AddPlan, wanted protocol.AddPreviewParams) protocol.Screen {
	proposal := plan.Proposal
	var all []protocol.Section
	for _, goal := range plan.Goals {
		terms := goalTerms(goal.Text)
		// What the user did not type is shown whole, as they agree to every line of it.
		terms.Notes, terms.Fold = goal.Lines, when(len(goal.Lines) == 0, terms.Fold)
		all = append(all, terms)
	}
	if plan.NewTeam {
		all = slices.Concat(all, consent(proposal, startCommits))
	} else {
		all = slices.Concat(all, Workplace(proposal), when(proposal.Confinement.Unanswered, sections(section("", Confinement(proposal.Confinement)...))))
	}
	config := proposal.Team.Config
	all = append(all, sections(section("The queue",
		when(plan.NewTeam, plain("Up to %s at once (maxRuns), each in a worktree and on a branch of its own.", words.Count(config.MaxRuns, "run"))),
		when(plan.NewTeam && config.QueueCostUSD > 0, plain("It pauses once its runs have spent an estimated %s together.", dollars(config.QueueCostUSD))),
		when(plan.After != "", plain("This waits for the run %s, and builds on its work.", plan.After)),
		when(!plan.Until.IsZero(), plain("The whole queue pauses on %s.", plan.Until.Local().Format("Mon 2 Jan at 15:04"))),
	))...)
	params := protocol.AddParams{AddPreviewParams: wanted, Digest: plan.Digest, NoSandbox: proposal.Confinement.Unanswered}
	return protocol.Screen{
		Question: asking("Add "+cmp.Or(when(len(plan.Goals) > 1, words.Count(len(plan.Goals), "goal")), "this")+" to the queue?", proposal.Confinement),
		Sections: all,
		Accept:   new(sending(protocol.MethodAdd, params, protocol.Action{Name: "add", Label: acceptLabel("Add", proposal.Confinement)})),
	}
}

// Added says what was queued.
func Added(result protocol.AddResult) []protocol.Section {
	return append(sections(section("",
		plain("Queued as %s.", listed(result.IDs)),
		when(result.Held != "", urgent("%s Nothing starts until you resume the queue:", result.Held)),
		when(result.Held != "", code(ResumeQueue)))), Withdrawn(result.Withdrawals)...)
}
