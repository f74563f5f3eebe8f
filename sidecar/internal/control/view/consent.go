package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

const (
	shownGoalLines = 20
	// diffPatience bounds the search for a short diff; past it the diff is longer, not wrong.
	diffPatience      = time.Second
	configFile        = ".autodev/config.json"
	startCommits      = "Starting commits"
	copiedToWorktrees = "a copy of your dependencies, .env and other ignored files"
)

// Start is the screen for a plan. wanted is what the plan was prepared from.
func Start(plan protocol.StartPlan, wanted protocol.PrepareParams) protocol.Screen {
	switch plan.Kind {
	case protocol.StartJoin:
		return nothingToDo("The run is already running.")
	case protocol.StartFinished:
		return nothingToDo("The run has met this goal. Write another to start a new run.")
	}
	proposal := *plan.Proposal
	proposal.Earlier = cmp.Or(plan.Earlier, proposal.Earlier)
	params := protocol.RunParams{PrepareParams: wanted, Digest: plan.Digest, NoSandbox: proposal.Confinement.Unanswered}
	screen := protocol.Screen{
		Question: asking(cmp.Or(when(proposal.Earlier != nil, "Archive the earlier run and start?"), "Start the run?"), proposal.Confinement),
		Sections: consent(proposal, startCommits),
		Accept:   new(sending(protocol.MethodRun, params, protocol.Action{Name: "start", Label: acceptLabel("Start", proposal.Confinement)})),
	}
	if plan.ReplacedGoal != "" {
		screen.Sections = append(screen.Sections, section("",
			urgent("This goal replaces another in .autodev/goal.md. A copy of that one will be kept as:"), code(plan.ReplacedGoal)))
	}
	return screen
}

func leadNote(proposal *protocol.Proposal) string {
	for _, p := range cmp.Or(proposal, &protocol.Proposal{}).Team.Participants {
		if p.Lead {
			return "This team has a lead. To run with none, delete .autodev/participants/" + p.Name + ".md."
		}
	}
	return ""
}

// Confirm is the screen for what has changed in .autodev/.
func Confirm(proposal protocol.Proposal) protocol.Screen {
	if len(proposal.Edits) == 0 && !proposal.Confinement.Unanswered {
		return nothingToDo("Nothing has changed since you last confirmed.")
	}
	params := protocol.ConfirmParams{Digest: proposal.Digest, NoSandbox: proposal.Confinement.Unanswered}
	return protocol.Screen{
		Question: asking(cmp.Or(when(proposal.Earlier != nil, "Archive the earlier run and confirm this?"), "Confirm this?"), proposal.Confinement),
		Sections: consent(proposal, "Confirming commits nothing. The next start commits"),
		Accept:   new(sending(protocol.MethodConfirm, params, protocol.Action{Name: "confirm", Label: acceptLabel("Confirm", proposal.Confinement), Done: "Confirmed."})),
	}
}

func nothingToDo(why string) protocol.Screen {
	return protocol.Screen{Sections: sections(section("", plain("%s", why)))}
}

// consent is all that the user agrees to, on every surface. A new term is a line or a section here.
func consent(proposal protocol.Proposal, commits string) []protocol.Section {
	team, config := proposal.Team, proposal.Team.Config
	terms := sections(
		goalTerms(team.Goal),
		teamTerms(team),
		payerTerms(proposal),
		checkTerms(config.Checks, proposal.HookNotice),
		gateTerms(config),
		sandboxTerms(proposal.Confinement, config.Sandbox),
		swarmTerms(team),
		section("Each new worktree",
			when(len(config.LaneCopy) > 0, code(fmt.Sprintf("Also gets a copy of: %q", config.LaneCopy))),
			when(config.LaneSetup != "", code("Is set up by: "+config.LaneSetup))),
		section("Alerts are sent by", when(config.NotifyCommand != "", code(config.NotifyCommand))),
	)
	cautions := sections(section("", append(Confinement(proposal.Confinement),
		plain("The run pauses after %s.", words.Count(config.MaxTurns, "turn")),
		when(config.MaxCostUSD > 0, costTerm(team)),
		when(config.SuspendOnCompletion, urgent("When it ends or stops for you, this machine is suspended (suspendOnCompletion).")),
	)...))
	return slices.Concat(terms, when(!proposal.First, editTerms(proposal.Edits)), workplace(proposal, commits), earlierRun(proposal.Earlier), cautions)
}

func goalTerms(goal string) protocol.Section {
	terms := protocol.Section{Title: "Goal", Fold: shownGoalLines}
	for line := range strings.Lines(strings.TrimSpace(goal)) {
		terms.Lines = append(terms.Lines, plain("%s", strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")))
	}
	isCut := len(terms.Lines) > shownGoalLines || strings.HasSuffix(goal, "…")
	terms.Notes = nonZero(when(isCut, faint("The whole goal is kept in .autodev/goal.md.")))
	return terms
}

func teamTerms(team protocol.Team) protocol.Section {
	terms := protocol.Section{Title: "Team", Notes: nonZero(faint("Their roles are in .autodev/participants/."))}
	if examiner := rules.Examiner(team); examiner != nil {
		terms.Notes = append(terms.Notes, faint("An examiner, run as %s, writes the criteria that the work must be proved to meet.", examiner.Name))
	}
	for _, p := range team.Participants {
		facts := commas(string(p.Provider), p.Model, when(p.Effort != "", p.Effort+" effort"), cmp.Or(when(p.Writes, "edits"), "reads and runs"),
			when(p.Browser, "uses a browser"), when(len(p.Command) > 0, fmt.Sprintf("started as %q", p.Command)))
		terms.Lines = append(terms.Lines, protocol.Line{Text: p.Name + ": " + facts, File: ".autodev/participants/" + p.Name + ".md"})
	}
	return terms
}

func checkTerms(checks []protocol.Check, hookNotice string) protocol.Section {
	var lines []protocol.Line
	for _, check := range checks {
		lines = append(lines, code(check.Name+": "+check.Run))
	}
	terms := section("Checks", append(lines, when(hookNotice != "", code(hookNotice)))...)
	note := protocol.Line{Text: "Change them in " + configFile + ".", Tone: protocol.ToneFaint, File: configFile}
	if len(terms.Lines) == 0 {
		note.Text, note.Tone = "None, so only the audit judges the work. Add yours to "+configFile+".", ""
	}
	terms.Notes = nonZero(note)
	return terms
}

func gateTerms(config protocol.Config) protocol.Section {
	isAuto := config.GateMode == protocol.GateModeAuto
	return section("Gates",
		when(isAuto, urgent("Irreversible actions are approved without asking you (gateMode is auto).")),
		when(!isAuto, plain("An irreversible action, such as a push, waits for your approval.")),
		when(!isAuto && len(config.AllowedServers) == 0, plain("So does an MCP or connector tool that may write, unless you name its server in allowedServers.")),
		when(!isAuto && len(config.GateAutoApprove) > 0, urgent("Approved without asking: %q", config.GateAutoApprove)),
		when(len(config.AllowedServers) > 0, urgent("Every tool of these servers runs without asking: %q", config.AllowedServers)),
		when(len(config.GateAutoDeny) > 0, plain("Always denied: %q", config.GateAutoDeny)))
}

func swarmTerms(team protocol.Team) protocol.Section {
	leader, isSwarm := team.Leader()
	config := team.Config
	return when(isSwarm, section("Swarm",
		plain("%s leads up to %s at once.", leader.Name, words.Count(config.MaxLanes, "lane")),
		plain("Each lane gets %s.", copiedToWorktrees),
		when(config.ShareLeadAccount, plain("Lanes share accounts, the lead's too, and so use them up sooner (shareLeadAccount).")),
		when(len(config.Repos) > 0, urgent("Lanes may also work in: %q", config.Repos))))
}

func editTerms(edits []protocol.Edit) (all []protocol.Section) {
	for _, edit := range edits {
		terms := protocol.Section{Title: fmt.Sprintf("%s (%s)", edit.Path, edit.Kind), Diff: true}
		for _, chunk := range diff.DoWithTimeout(edit.Before, edit.After, diffPatience) {
			for line := range strings.Lines(chunk.Text) {
				switch line = strings.TrimSuffix(line, "\n"); chunk.Type {
				case diffmatchpatch.DiffInsert:
					terms.Lines = append(terms.Lines, toned(protocol.ToneGood, "+ %s", line))
				case diffmatchpatch.DiffDelete:
					terms.Lines = append(terms.Lines, toned(protocol.ToneBad, "- %s", line))
				}
			}
		}
		all = append(all, terms)
	}
	return all
}

// Workplace says where a start would work, and what it does with uncommitted changes.
func Workplace(proposal protocol.Proposal) []protocol.Section {
	return workplace(proposal, startCommits)
}

func workplace(proposal protocol.Proposal, commits string) (all []protocol.Section) {
	if seed := proposal.Seed; seed != nil {
		all = append(all, uncommitted("The run gets a worktree and a branch of its own", *seed,
			plain("Your checkout is left alone. The worktree gets %s.", copiedToWorktrees),
			when(len(seed.Changes) > 0, plain("It starts with a copy of your uncommitted changes:"))))
	}
	if baseline := proposal.Baseline; baseline != nil {
		whose := cmp.Or(when(proposal.Worktree, "the worktree's"), "your")
		all = append(all, uncommitted(commits+" "+whose+" uncommitted changes on "+branchName(baseline.Branch), *baseline))
	}
	if len(proposal.Uncopied) > 0 {
		uncopied := protocol.Section{Title: "Neither git nor AutoDev will have a copy of these, should an agent delete them", Fold: shownFiles}
		for _, file := range proposal.Uncopied {
			uncopied.Lines = append(uncopied.Lines, plain("%s %s", words.OnOneLine(file.Path), file.Why))
		}
		all = append(all, uncopied)
	}
	return all
}

func earlierRun(earlier *protocol.RunView) []protocol.Section {
	if earlier == nil {
		return nil
	}
	lines := append(nonZero(plain("%s (%s)", earlier.Goal, strings.ToLower(Headline(*earlier).Label))), worktreeFate(earlier.Worktree, "will be")...)
	return sections(section("The earlier run goes to the archive, as with autodev new-run", lines...))
}
