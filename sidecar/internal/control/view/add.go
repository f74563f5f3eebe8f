package view

import (
	"cmp"
	"slices"
	"strings"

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
		when(plan.NewTeam && config.QueueCostUSD > 0, plain("It pauses once its runs have spent an estimated %s together.", Dollars(config.QueueCostUSD))),
		when(plan.After != "", plain("This waits for the run %s, and builds on its work.", plan.After)),
		when(!plan.Until.IsZero(), plain("The whole queue pauses on %s.", Deadline(plan.Until.Time))),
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
	lines := append(nonZero(plain("Queued as %s.", listed(result.IDs))), Held(result.Held)...)
	return append(sections(section("", lines...)), Withdrawn(result.Withdrawals)...)
}

// addForm offers to wait for any run whose work is still to be merged.
func addForm(rows []protocol.RunRow) protocol.AddForm {
	type params = protocol.AddPreviewParams
	form := protocol.AddForm{
		Prompt: "A goal, or an issue as #12 or its URL",
		Options: []protocol.AddChoice{
			{Name: "swarm", Label: "Add a lead, who splits it into tasks that run in parallel", Params: params{Swarm: true}},
			{Name: "pr", Label: "Open a pull request, and tend it until it is green", Params: params{PR: true}},
		},
		Starts: []protocol.AddChoice{{Label: "When there is room"}},
	}
	for _, row := range rows {
		isMerged := row.Status == protocol.Completed && row.Merge == "" && (row.Pull == nil || row.Pull.State.Over())
		if !row.Past && !isMerged && row.Status != protocol.Dropped {
			form.Starts = append(form.Starts, protocol.AddChoice{Name: row.ID, Label: "After: " + row.Goal, Params: params{After: row.ID}})
		}
	}
	return form
}

// Fetched goes under a goal that was made from an issue.
func Fetched(address string, isOpen bool, commentsLeftOut int) []protocol.Line {
	return nonZero(
		plain("The goal is this copy of %s, whatever is written there later.", address),
		when(!isOpen, urgent("The issue is closed.")),
		when(commentsLeftOut > 0, faint("It leaves out %s. Only the latest count, from people known to have write access or named in reviewers.",
			words.Count(commentsLeftOut, "comment"))),
	)
}

// PullTerms says what `--pr` approves.
func PullTerms(order protocol.PullOrder, config protocol.Config) []protocol.Line {
	return nonZero(
		urgent("On your login at %s, AutoDev will push the run's own branch to %s, open one pull request for %s in %s, and answer on it.",
			order.Into.Site, order.From.Name, order.Base, order.Into.Name),
		urgent("CI will run what agents wrote, before you have read it. A change to its workflows waits for your approval."),
		plain("The branch starts from the remote's, with none of your unfinished work. AutoDev never merges it, and never forces a push."),
		plain("For %g hours, a failed check, a conflict, or a comment from someone with write access reopens the run.", config.TendHours),
		when(len(config.Reviewers) > 0, plain("So does a comment from %s.", strings.Join(config.Reviewers, ", "))),
	)
}
