package view

import (
	"cmp"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Move says what a post does. It is nil for one that only says something.
func Move(post protocol.Post) *protocol.Sign {
	sign := func(icon, glyph, label string, tone protocol.Tone) *protocol.Sign {
		return &protocol.Sign{Icon: icon, Glyph: glyph, Label: label, Tone: tone}
	}
	switch {
	case post.Review != nil && post.Review.Accepted:
		return sign("pass-filled", "✓", "accepted", protocol.ToneGood)
	case post.Review != nil:
		return sign("error", "✗", "rejected", protocol.ToneBad)
	case post.Verdict != nil && post.Verdict.Approved:
		return sign("check", "✓", "approved", protocol.ToneGood)
	case post.Verdict != nil:
		return sign("circle-slash", "✗", "denied", protocol.ToneBad)
	case post.Notice != nil:
		return sign("bell", "!", "notice "+protocol.NoticeID(post.Seq), protocol.ToneUrgent)
	case post.Answer != nil:
		return sign("reply", "↩", "answered", "")
	case post.Restored != nil:
		return sign("history", "↺", "restored", protocol.ToneActive)
	case post.AccountHandoff != nil:
		return sign("arrow-swap", "⇄", post.AccountHandoff.Participant+" hands off", protocol.ToneActive)
	case post.AsksUser():
		return sign("question", "?", "asks you", protocol.ToneUrgent)
	}
	switch post.Kind {
	case protocol.Say:
		return nil
	case protocol.WorkDone:
		if !post.Credit.Earned() {
			return sign("circle-large", "○", "work done", protocol.ToneUrgent)
		}
		return sign("git-commit", "●", "work done", protocol.ToneGood)
	case protocol.Handoff:
		return sign("arrow-swap", "»", "handoff", "")
	case protocol.Wait:
		return sign("clockface", "…", "wait", "")
	case protocol.Gate:
		return sign("shield", "▲", "gate "+protocol.GateID(post.Seq), protocol.ToneUrgent)
	case protocol.Done:
		return sign("verified", "◆", "done", protocol.ToneActive)
	}
	return sign("circle-small", "·", string(post.Kind), "")
}

// Credit is what the repository showed for a work_done.
func Credit(post protocol.Post) protocol.Line {
	credited, files := protocol.Sign{Label: "credited", Tone: protocol.ToneGood}, words.Count(max(post.Changed, len(post.Changes)), "file")
	switch post.Credit {
	case protocol.CreditCommit:
		return signed(credited, "commit %.7s, %s", post.Snapshot.Head, files)
	case protocol.CreditFiles:
		return signed(credited, "%s, not committed", files)
	}
	return signed(protocol.Sign{Label: "not credited", Tone: protocol.ToneUrgent}, "the repository shows no new change")
}

// Handoff is what became of a handoff's packet, and its two ends.
func Handoff(h protocol.AccountHandoff) protocol.Line {
	sign := protocol.Sign{Label: "packet accepted", Tone: protocol.ToneGood, Icon: "pass", Glyph: "✓"}
	if !h.Accepted {
		sign = protocol.Sign{Label: "packet not accepted", Tone: protocol.ToneBad, Icon: "warning", Glyph: "✗"}
	}
	if h.IntentMissing {
		sign.Label, sign.Tone = sign.Label+", intent missing", cmp.Or(when(h.Accepted, protocol.ToneUrgent), sign.Tone)
	}
	from := cmp.Or(when(h.From.Account == h.To.Account, "a fresh session on"), handoffSide(h.From)+" →")
	return protocol.Line{Sign: sign, Text: from + " " + handoffSide(h.To), Path: h.Packet}
}

func handoffEnds(h protocol.AccountHandoff) []protocol.HandoffEnd {
	end := func(label string, side protocol.HandoffSide) protocol.HandoffEnd {
		line := headroom(side.Capacity)
		line.Sign.Label, line.Detail = "@"+side.Account, string(side.Provider)
		return protocol.HandoffEnd{Label: label, Headroom: line}
	}
	if h.From.Account == h.To.Account {
		return []protocol.HandoffEnd{end("On", h.From)}
	}
	return []protocol.HandoffEnd{end("From", h.From), end("To", h.To)}
}

// handoffSide reads "@work1 (claude, critical 8%)".
func handoffSide(side protocol.HandoffSide) string {
	return fmt.Sprintf("@%s (%s)", side.Account, commas(when(side.Account != string(side.Provider), string(side.Provider)), headroom(side.Capacity).Text))
}

// Event says what happened, in words that follow the name of whoever did it.
func Event(event protocol.Event) protocol.Sign {
	switch event.Type {
	case protocol.EventTool:
		return protocol.Sign{Icon: "tools", Label: "uses " + cmp.Or(event.Tool, "a tool")}
	case protocol.EventPost:
		return protocol.Sign{Icon: "comment-discussion", Label: fmt.Sprintf("posts #%d", event.Post), Tone: protocol.ToneGood}
	case protocol.EventStatus:
		return protocol.Sign{Icon: "pulse", Label: "status " + string(event.Status), Tone: protocol.ToneActive}
	}
	return cmp.Or(eventSigns[event.Type], protocol.Sign{Icon: "info", Label: string(event.Type)})
}

var eventSigns = map[protocol.EventType]protocol.Sign{
	protocol.EventTurnStart:  {Icon: "play", Label: "takes the turn", Tone: protocol.ToneActive},
	protocol.EventTurnEnd:    {Icon: "debug-stop", Label: "ends the turn"},
	protocol.EventThinking:   {Icon: "lightbulb", Label: "thinks", Tone: protocol.ToneFaint},
	protocol.EventMessage:    {Icon: "comment", Label: "says"},
	protocol.EventUsage:      {Icon: "graph", Label: "has spent so far", Tone: protocol.ToneFaint},
	protocol.EventCheckStart: {Icon: "beaker", Label: "check starts"},
	protocol.EventCheckEnd:   {Icon: "beaker", Label: "check ends"},
	protocol.EventGiveUp:     {Icon: "error", Label: "not restarted", Tone: protocol.ToneBad},
	protocol.EventWarning:    {Icon: "warning", Label: "warning", Tone: protocol.ToneUrgent},
}

func addSigns(posts []protocol.Post, events []protocol.Event) {
	for i, post := range posts {
		posts[i].Sign = Move(post)
		posts[i].Addressee = cmp.Or(post.To, when(string(post.Handoff) != post.From && !post.AsksUser(), string(post.Handoff)))
		if post.AccountHandoff != nil {
			posts[i].Note, posts[i].Ends = new(Handoff(*post.AccountHandoff)), handoffEnds(*post.AccountHandoff)
		} else if post.Credit != "" {
			posts[i].Note = new(Credit(post))
		}
	}
	for i, event := range events {
		events[i].Sign = new(Event(event))
	}
}
