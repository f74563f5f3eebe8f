package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

const summaryChars = 200

var classNames = map[protocol.Class]string{
	"C1": "authority", "C2": "consent", "C3": "ambiguity", "C4": "quality", "C5": "damage", "C6": "terms", "C7": "capacity",
}

// Card is a need with the ways to settle it. Each names the need's digest, so it can settle no other.
func Card(need protocol.Need) protocol.Card {
	card := protocol.Card{
		Need: need, Sign: protocol.Sign{Label: need.ID, Tone: protocol.ToneUrgent, Icon: "info", Glyph: "!"}, Summary: words.Cut(need.Text, summaryChars),
		Escalation: Dotted(strings.TrimSpace(string(need.Class)+" "+classNames[need.Class]), when(need.Lane != "", "parks "+need.Lane)),
	}
	item := protocol.ItemParams{ID: need.ID, Digest: need.Digest}
	offer := func(applies bool, action protocol.Action) {
		if applies {
			action.Command = words.OnRun(action.Command, need.AddedID)
			card.Actions = append(card.Actions, action)
		}
	}
	switch need.Kind {
	case protocol.NeedGate:
		card.Sign.Label, card.Sign.Icon, card.Sign.Glyph = "Open gate "+need.ID, "shield", "▲"
		card.Verb, card.Summary = "needs approval", need.From+" asks to run: "+need.Action
		card.Facts = gateFacts(need)
		if _, card.IsGrant = rules.GrantIn(need.Action); card.IsGrant || need.Unproved || need.From == protocol.System && need.Class == "" {
			card.Summary = need.From + " asks you to " + need.Action
		} else {
			card.Repeats = true
		}
	case protocol.NeedQuestion:
		card.Sign.Label, card.Sign.Icon, card.Sign.Glyph = "Question "+need.ID, "question", "?"
		card.Verb, card.Summary = "asks", need.From+" asks: "+card.Summary
	case protocol.NeedNotice:
		card.Sign.Label, card.Sign.Icon, card.Sign.Glyph = "Notice "+need.ID, "bell", "!"
		card.Verb, card.Summary = "tells you", need.From+": "+card.Summary
		card.Hold = when(need.Holds, "It holds the browser tools until you "+cmp.Or(when(need.Pinned, "release them."), "answer."))
	case protocol.NeedConfirm:
		card.Sign.Label, card.Sign.Icon, card.Sign.Glyph = "Changes to confirm", "diff", "!"
	}
	isGate, isNotice := need.Kind == protocol.NeedGate, need.Kind == protocol.NeedNotice
	offer(isGate, sending(protocol.MethodApprove, protocol.ApproveParams{ItemParams: item}, protocol.Action{
		Name: "approve", Label: "Approve", Done: "Approved.", Command: "autodev approve " + need.ID,
	}))
	offer(card.IsGrant, sending(protocol.MethodApprove, protocol.ApproveParams{ItemParams: item, Keep: true}, protocol.Action{
		Name: "keep", Label: "Approve and keep", Hint: "Also allow it in later runs, in .autodev/config.json",
		Done: "Approved, and kept in .autodev/config.json.", Command: "autodev approve " + need.ID + " --keep",
	}))
	offer(isGate, sending(protocol.MethodDeny, protocol.DenyParams{ItemParams: item}, protocol.Action{
		Name: "deny", Label: "Deny", Done: "Denied.", Command: "autodev deny " + need.ID,
	}))
	takesAnswer := need.Kind == protocol.NeedQuestion || isNotice && !need.Answered
	for i, option := range when(takesAnswer, need.Options) {
		card.Choices = append(card.Choices, sending(protocol.MethodAnswer, protocol.AnswerParams{ItemParams: item, Text: option}, protocol.Action{
			Name: "choose", Label: option, Done: "Answered.",
			// It goes by its number, so that no agent's words are pasted into a shell.
			Command: words.OnRun(fmt.Sprintf("autodev answer %s --option %d", need.ID, i+1), need.AddedID),
		}))
	}
	offer(takesAnswer, sending(protocol.MethodAnswer, protocol.AnswerParams{ItemParams: item}, protocol.Action{
		Name: "answer", Label: "Answer", Done: "Answered.", Command: "autodev answer " + need.ID + ` "your answer"`,
	}))
	offer(isNotice && !need.Answered, sending(protocol.MethodDismiss, item, protocol.Action{
		Name: "dismiss", Label: "Dismiss", Done: "Dismissed.", Command: "autodev notice dismiss " + need.ID,
	}))
	offer(isNotice && !need.Pinned && need.From != protocol.System, sending(protocol.MethodHold, item, protocol.Action{
		Name: "hold", Label: "Hold", Done: "The browser tools are held.",
	}))
	offer(need.Holds, sending(protocol.MethodRelease, item, protocol.Action{
		Name: "release", Label: "Release", Done: "Released.", Command: "autodev notice release " + need.ID,
	}))
	offer(need.Kind == protocol.NeedConfirm, sending(protocol.MethodProposal, protocol.Target{}, protocol.Action{
		Name: "confirm", Label: "Review changes", Previews: true, Command: "autodev confirm",
	}))
	return card
}

// CardNotes is what to read below a need's text and action, where there are no buttons.
func CardNotes(card protocol.Card) []protocol.Line {
	return slices.Concat(when(len(card.Choices) > 0, Options(card.Options)), card.Facts, nonZero(plain("%s", card.Hold)))
}

// Options numbers the answers on offer, as `autodev answer --option` does.
func Options(options []string) (lines []protocol.Line) {
	for i, option := range options {
		lines = append(lines, plain("Option %d: %s", i+1, option))
	}
	return lines
}

// Commands lists the terminal's ways to settle a need.
func Commands(card protocol.Card) (commands []string) {
	commands = append(commands, when(len(card.Choices) > 0, words.OnRun("autodev answer "+card.ID+" --option N", card.AddedID)))
	for _, action := range card.Actions {
		commands = append(commands, action.Command)
	}
	return nonZero(commands...)
}

// IsCut reports whether a need has only the start of its text. The post that raised it has the rest.
func IsCut(need protocol.Need) bool {
	return need.Kind == protocol.NeedNotice && strings.HasSuffix(need.Text, "…")
}
