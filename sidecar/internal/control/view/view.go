// Package view decides what a person sees: the words, their tone, and the
// actions on offer. The terminal, the panel, the editor and the report draw
// that. It knows no disk, clock or process, and escapes nothing: each surface
// keeps text as text in its own way.
package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
)

// Present adds what a person sees to a result or an update on its way to a client. result is a pointer to it.
func Present(params, result any, now time.Time) {
	switch r := result.(type) {
	case *protocol.PostPage:
		addSigns(r.Posts, nil)
	case *protocol.EventPage:
		addSigns(nil, r.Events)
	case *[]protocol.Mark:
		for i, mark := range *r {
			(*r)[i].Sign = new(cmp.Or(markSigns[mark.Kind], protocol.Sign{Icon: "info"}))
		}
	case *protocol.Diagnosis:
		r.AgentRows, r.Outcome = agentRows(r.Agents), Withdrawn(r.Withdrawals)
	case *protocol.Update:
		addSigns(r.Posts, r.Events)
		if r.View != nil {
			r.Display = new(Run(*r.View, now))
		} else if r.Error != "" {
			// A run that cannot be read can still be stopped or archived.
			r.Display = new(Run(protocol.RunView{}, now))
		}
	case *protocol.StartPlan:
		wanted, _ := params.(protocol.PrepareParams)
		r.Screen, r.LeadNote = new(Start(*r, wanted)), when(!wanted.Swarm, leadNote(r.Proposal))
	case *protocol.AddPlan:
		wanted, _ := params.(protocol.AddPreviewParams)
		r.Screen = new(Add(*r, wanted))
	case *protocol.AddResult:
		r.Outcome = Added(*r)
	case *protocol.ArchiveResult:
		r.Outcome = Kept(r)
	case *protocol.RunResult:
		r.Outcome = Kept(r.Archived)
	case *protocol.StopResult:
		r.Outcome = when(len(r.Withdrawals) > 0, Dropped(*r))
	case *protocol.Proposal:
		r.Screen = new(Confirm(*r))
	case *protocol.RestorePreview:
		r.Screen = new(Restore(*r))
	case *protocol.NewRunPreview:
		r.Screen = new(NewRun(r.Worktree))
	case *protocol.MergePreview:
		wanted, _ := params.(protocol.MergeParams)
		r.Screen = new(Merge(*r, wanted.Branch))
	case *protocol.BranchPreview:
		wanted, _ := params.(protocol.BranchParams)
		r.Screen = new(branchToName(*r, wanted))
	case *protocol.Report:
		r.Review = new(Review(*r))
	case *protocol.PhoneView:
		r.Screen = new(Phone(*r))
	case *protocol.PhoneOffer:
		r.Screen = new(Subscribe(*r))
	case *protocol.Paired:
		r.Outcome = sections(section("", PhoneFacts(r.Phone)...))
	case *protocol.BranchResult:
		r.Outcome = Branched(*r)
	case *protocol.MergeResult:
		r.Outcome = Merged(*r)
	}
}

// sending completes an action with a request whose params fit its method.
func sending[P, R any](method protocol.Method[P, R], params P, action protocol.Action) protocol.Action {
	action.Method, action.Params = string(method), params
	return action
}

func toned(tone protocol.Tone, format string, args ...any) protocol.Line {
	return protocol.Line{Text: fmt.Sprintf(format, args...), Tone: tone}
}

func plain(format string, args ...any) protocol.Line { return toned("", format, args...) }

func faint(format string, args ...any) protocol.Line {
	return toned(protocol.ToneFaint, format, args...)
}

func urgent(format string, args ...any) protocol.Line {
	return toned(protocol.ToneUrgent, format, args...)
}

func code(text string) protocol.Line { return protocol.Line{Text: text, Code: true} }

func signed(sign protocol.Sign, format string, args ...any) protocol.Line {
	return protocol.Line{Sign: sign, Text: fmt.Sprintf(format, args...)}
}

// named has a name or a command stand out, with what there is to say of it.
func named(name, text string) protocol.Line {
	return signed(protocol.Sign{Label: name, Tone: protocol.ToneActive}, "%s", text)
}

// when is value if the condition holds, and else the zero value, which nonZero leaves out.
func when[T any](condition bool, value T) (none T) {
	if condition {
		return value
	}
	return none
}

func nonZero[T comparable](values ...T) []T {
	var none T
	return slices.DeleteFunc(values, func(value T) bool { return value == none })
}

// linesOf has a line for each item.
func linesOf[T any](items []T, line func(T) protocol.Line) (lines []protocol.Line) {
	for _, item := range items {
		lines = append(lines, line(item))
	}
	return lines
}

func commas(facts ...string) string { return strings.Join(nonZero(facts...), ", ") }

// Dotted joins the facts that are not empty.
func Dotted(facts ...string) string { return strings.Join(nonZero(facts...), " · ") }

func section(title string, lines ...protocol.Line) protocol.Section {
	return protocol.Section{Title: title, Lines: nonZero(lines...)}
}

// sections leaves out those that have nothing to say.
func sections(all ...protocol.Section) []protocol.Section {
	return slices.DeleteFunc(all, func(s protocol.Section) bool { return len(s.Lines)+len(s.Changes)+len(s.Notes) == 0 })
}

// listed reads "a, b and c".
func listed(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
