package cli

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/words"
)

const (
	// shownGoalLines and shownChanges keep the question on the same screen as what it is about.
	shownGoalLines = 20
	shownChanges   = 10
	// diffPatience bounds the search for a short diff; past it the diff is longer, not wrong.
	diffPatience = time.Second
)

// sayProposal shows what the user is about to accept. Whatever will be run is
// spelled out exactly, so that no control character can hide part of it.
func (a *app) sayProposal(proposal protocol.Proposal) {
	team := proposal.Team
	a.saySection("Goal", goalLines(team.Goal))
	a.saySection("Team", participantLines(team.Participants))
	a.saySection("Accounts", payerLines(proposal))
	a.saySection("Checks", checkLines(team.Config.Checks, proposal.HookNotice))
	a.saySection("Gates", gateLines(team.Config))
	a.saySection("Swarm", swarmLines(team))
	a.saySection("Each new worktree", setupLines(team.Config))
	if command := team.Config.NotifyCommand; command != "" {
		a.saySection("Alerts are sent by", []string{render.Exact(command)})
	}
	if !proposal.First {
		for _, edit := range proposal.Edits {
			a.saySection(fmt.Sprintf("%s (%s)", render.Line(edit.Path), edit.Kind), diffLines(edit))
		}
	}
	a.sayPlace(proposal)
	a.sayWrapped(render.Urgent("Agents will edit files and run commands as you, unattended."))
	a.sayWrapped(payers(proposal) + " The run pauses after " + words.Count(team.Config.MaxTurns, "turn") + ".")
	a.sayCostLimit(team)
	if team.Config.SuspendOnCompletion {
		a.sayWrapped(render.Urgent("When it ends or stops for you, this machine is suspended (suspendOnCompletion)."))
	}
}

// saySection prints a heading over indented lines, or nothing if there are none.
func (a *app) saySection(heading string, lines []string) {
	if len(lines) == 0 {
		return
	}
	a.sayWrapped(render.Strong(heading))
	for _, line := range lines {
		a.say("%s", a.printer.Hang("  ", "    ", line))
	}
	a.say("")
}

func goalLines(goal string) []string {
	lines := strings.Split(strings.TrimSpace(goal), "\n")
	shown := slices.Clone(lines[:min(len(lines), shownGoalLines)])
	for i, line := range shown {
		shown[i] = render.Exact(line)
	}
	if more := len(lines) - len(shown); more > 0 {
		shown = append(shown, render.Faint(fmt.Sprintf("… and %s in %s", words.Count(more, "more line"), path.Join(project.Folder, project.GoalFile))))
	}
	return shown
}

func participantLines(participants []protocol.Participant) (lines []string) {
	for _, p := range participants {
		facts := []string{string(p.Provider), p.Model, "reads and runs"}
		if p.Writes {
			facts[2] = "edits"
		}
		if p.Effort != "" {
			facts = slices.Insert(facts, 2, p.Effort+" effort")
		}
		if p.Browser {
			facts = append(facts, "uses a browser")
		}
		if len(p.Command) > 0 {
			facts = append(facts, fmt.Sprintf("started as %q", p.Command))
		}
		facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
		lines = append(lines, render.Exact(p.Name+": "+strings.Join(facts, ", ")))
	}
	return append(lines, render.Faint("Their roles are in .autodev/participants/."))
}

func checkLines(checks []protocol.Check, hookNotice string) (lines []string) {
	for _, check := range checks {
		lines = append(lines, render.Exact(check.Name+": "+check.Run))
	}
	if hookNotice != "" {
		lines = append(lines, render.Exact(hookNotice))
	}
	if len(lines) == 0 {
		return []string{"None, so only the audit judges the work. Add yours to .autodev/config.json."}
	}
	return lines
}

func swarmLines(team protocol.Team) []string {
	leader, led := team.Leader()
	if !led {
		return nil
	}
	config := team.Config
	lines := []string{render.Exact(leader.Name + " leads up to " + words.Count(config.MaxLanes, "lane") + " at once.")}
	lines = append(lines, "Each lane gets "+copiedToWorktrees+".")
	if config.ShareLeadAccount {
		lines = append(lines, "Lanes share accounts, the lead's too, and so use them up sooner (shareLeadAccount).")
	}
	if len(config.Repos) > 0 {
		lines = append(lines, render.Urgent(render.Exact(fmt.Sprintf("Lanes may also work in: %q", config.Repos))))
	}
	return lines
}

const copiedToWorktrees = "a copy of your dependencies, .env and other ignored files"

func setupLines(config protocol.Config) (lines []string) {
	if len(config.LaneCopy) > 0 {
		lines = append(lines, render.Exact(fmt.Sprintf("Also gets a copy of: %q", config.LaneCopy)))
	}
	if config.LaneSetup != "" {
		lines = append(lines, render.Exact("Is set up by: "+config.LaneSetup))
	}
	return lines
}

func gateLines(config protocol.Config) []string {
	lines := []string{"An irreversible action, such as a push, waits for your approval."}
	if config.GateMode == protocol.GateModeAuto {
		lines[0] = render.Urgent("Irreversible actions are approved without asking you (gateMode is auto).")
	} else if len(config.GateAutoApprove) > 0 {
		lines = append(lines, render.Urgent(render.Exact(fmt.Sprintf("Approved without asking: %q", config.GateAutoApprove))))
	}
	if len(config.GateAutoDeny) > 0 {
		lines = append(lines, render.Exact(fmt.Sprintf("Always denied: %q", config.GateAutoDeny)))
	}
	return lines
}

func diffLines(edit protocol.Edit) (lines []string) {
	for _, chunk := range diff.DoWithTimeout(edit.Before, edit.After, diffPatience) {
		for line := range strings.Lines(chunk.Text) {
			switch line = render.Exact(strings.TrimSuffix(line, "\n")); chunk.Type {
			case diffmatchpatch.DiffInsert:
				lines = append(lines, render.Good("+ "+line))
			case diffmatchpatch.DiffDelete:
				lines = append(lines, render.Bad("- "+line))
			}
		}
	}
	return lines
}

func pendingLines(pending *protocol.BaselineView) []string {
	shown := pending.Changes[:min(len(pending.Changes), shownChanges)]
	return append(render.Changes(shown, len(pending.Changes)), leftOutLines(pending.LeftOut)...)
}

func leftOutLines(leftOut []protocol.LeftOut) (lines []string) {
	for _, file := range leftOut[:min(len(leftOut), shownChanges)] {
		lines = append(lines, render.Faint(render.Line(file.Path+" is left out because it "+file.Why)))
	}
	if more := len(leftOut) - len(lines); more > 0 {
		lines = append(lines, render.Faint("… and "+words.Count(more, "more file")))
	}
	return lines
}

func branchName(branch string) string {
	if branch == "" {
		return "the detached HEAD"
	}
	return render.Line(branch)
}

func payers(proposal protocol.Proposal) string {
	if len(payerLines(proposal)) > 0 {
		return "Turns are paid for by the accounts above."
	}
	var programs []string
	for _, p := range proposal.Team.Participants {
		if !p.Provider.NeedsCommand() && !slices.Contains(programs, string(p.Provider)) {
			programs = append(programs, string(p.Provider))
		}
	}
	if len(programs) == 0 {
		return "AutoDev cannot see what these programs spend."
	}
	return fmt.Sprintf("Turns are paid for by the login or key that you use with %s.", strings.Join(programs, " and "))
}
