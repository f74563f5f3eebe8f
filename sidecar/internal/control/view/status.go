package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Overview begins a status: which run it is, what it is for, and who has it. goal is the whole of it.
func Overview(run protocol.RunView, goal string, now time.Time) []protocol.Section {
	all := []protocol.Section{
		section("Run", plain("%s", run.AddedID)),
		section("Status", statusLine(run)),
		section("Why", plain("%s", Reason(run))),
		goalTerms(words.Cut(goal, shownGoalChars)),
		section("Sandbox", when(run.Unconfined != "", urgent("off. %s", run.Unconfined))),
	}
	if turn := run.Speaking; turn != nil {
		all = append(all, section("Speaking", named(turn.Name, SpeakerFacts(*turn, now))))
	}
	if c := run.Capacity; c != nil {
		all = append(all, section("Account", toned(LevelTone(c.Level), "%s", c.Line)))
	}
	if run.Swarm != nil {
		all = append(all, section("Lead", leadLine(run.Swarm.LeadView, run.AddedID)))
	}
	return all
}

// shownGoalChars is the whole of any goal but a very long one.
const shownGoalChars = 2000

func statusLine(run protocol.RunView) protocol.Line {
	headline := Headline(run)
	line := toned(headline.Tone, "%s", strings.ToLower(headline.Label))
	if isInterrupted(run) {
		line.Detail = "it was " + strings.ToLower(Status(run.Status).Label)
	} else if run.Alive {
		line.Detail, line.At = fmt.Sprint("pid ", run.PID), run.Until
		line.Text += when(!run.Until.IsZero(), " until {at}")
	}
	return line
}

// SpeakerFacts says what takes a turn, and how long it has had it.
func SpeakerFacts(turn protocol.Speaking, now time.Time) string {
	return Dotted(string(turn.Provider), turn.Model, Duration(now.Sub(turn.Since.Time)))
}

// Progress is how far a run has come, and the ways on. It ends a status, and the last word to someone who was watching.
func Progress(run protocol.RunView, now time.Time) []protocol.Section {
	onRun := func(command string) string { return words.OnRun(command, run.AddedID) }
	dueAt := func(at protocol.Time, undo, effect string) protocol.Line {
		return when(!at.IsZero(), protocol.Line{Text: "at {at}", At: at, Detail: onRun(undo) + " " + effect})
	}
	worktree, start := cmp.Or(run.Worktree, &protocol.WorktreeView{}), onRun("autodev start")
	return []protocol.Section{
		spending(run.Spend),
		section("Pauses", dueAt(pausesAt(run, now), "autodev pause --at never", "withdraws it")),
		section("Criteria", CriteriaLines(run)...),
		section("Checks", linesOf(run.Checks, func(check protocol.CheckResult) protocol.Line {
			line := CheckLine(check, run.ChecksOpening)
			line.Detail = commas(line.Detail, when(!check.Passed && !run.ChecksOpening, "when last run")) // It may have been mended since.
			return line
		})...),
		section("Messages", messageLines(run)...),
		section("Leftover", linesOf(run.LeftBehind, func(process protocol.LeftBehind) protocol.Line {
			return protocol.Line{Text: fmt.Sprint(process.PID, " ", words.Line(process.Command)), Detail: onRun("autodev stop") + " ends it"}
		})...),
		section("Worktree", when(run.Worktree != nil, worktreeLine(run, *worktree))),
		section("Merge", when(worktree.Merge != "", named(worktree.Merge, "brings the work into your checkout"))),
		section("Suspend", dueAt(run.SuspendAt, "autodev stop", "cancels it")),
		section("Try now", when(LacksAccount(run), named(RetryCommand, ""))),
		section("Next",
			when(run.Next == start, named(onRun("autodev run"), "goes on, and watches")),
			when(run.Next != "", named(run.Next, when(run.Next == start, "goes on in the background")))),
	}
}

func spending(spend protocol.Spend) protocol.Section {
	return section("Spent", when(spend.Turns > 0, plain("%s", Spent(spend))))
}

func worktreeLine(run protocol.RunView, w protocol.WorktreeView) protocol.Line {
	if !w.Missing {
		return protocol.Line{Text: w.Path, Detail: "on " + w.Branch}
	}
	isUnmade := run.AddedID != "" && run.Began.IsZero() // It is made when the run begins.
	return when(!isUnmade, urgent("missing; %s makes it from the branch %s", words.OnRun("autodev start", run.AddedID), w.Branch))
}

// CheckLine is how a check went when it last ran. isOpening marks the pass before any work.
func CheckLine(check protocol.CheckResult, isOpening bool) protocol.Line {
	line := protocol.Line{
		Sign: protocol.Sign{Label: "passed", Tone: protocol.ToneGood, Icon: "pass", Glyph: "✓"},
		Text: check.Name, Detail: commas(when(check.Seconds >= 1, Seconds(check.Seconds)), when(isOpening, "at the start")),
	}
	if !check.Passed {
		line.Sign = protocol.Sign{Label: "failed", Tone: protocol.ToneBad, Icon: "error", Glyph: "✗"}
		line.Text, line.Path = check.Name+": "+check.Problem, check.Log
	}
	if check.Flaky {
		line.Sign.Label, line.Sign.Tone = line.Sign.Label+", flaky", protocol.ToneUrgent
	}
	return line
}

// Changed says which files the team has changed, or why that is not known.
func Changed(run protocol.RunView, changes []protocol.Change, err error) []protocol.Section {
	changed := protocol.Section{Title: "Changed", Changes: changes, Fold: shownFiles}
	if err != nil {
		changed.Lines = nonZero(plain("unknown: %s", err))
	} else if len(changes) == 0 {
		changed.Lines = nonZero(plain("nothing"))
	}
	return []protocol.Section{changed, when(run.Status == protocol.Completed && len(changes) > 0, section("Review",
		named(words.OnRun("autodev diff", run.AddedID), "shows the change"),
		named(words.OnRun("autodev branch", run.AddedID), "makes a branch of it")))}
}
