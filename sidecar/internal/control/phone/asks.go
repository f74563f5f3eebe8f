package phone

import (
	"crypto/rand"
	"crypto/subtle"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/secret"
)

// staleAfter is how long an alert is worth sending. A need is asked for as long as it is open.
const staleAfter = 24 * time.Hour

// match makes the asks those of the needs that are open, and reports whether that changed anything.
func (l link) match(calls *runs.Calls, views []protocol.RunView, now time.Time) (changed bool) {
	for _, ask := range slices.Clone(calls.Asked) {
		if ask.Pressed != nil || isOpen(ask, views) {
			continue
		}
		if wasSent := forget(calls, ask.Digest); wasSent && len(ask.Buttons) > 0 {
			calls.Tell(runs.Notification{Title: ask.Title, Text: view.PhoneTooLate(ask.Item), About: ask.Digest, Quiet: true, TS: protocol.At(now)})
		}
		changed = true
	}
	for _, run := range views {
		for _, need := range run.NeedsYou {
			if isForPhone(need) && askOf(calls, need.Digest) == nil {
				n := l.ask(run, need)
				n.TS = protocol.At(now)
				calls.Tell(n)
				calls.Asked = append(calls.Asked, runs.Ask{Run: run.Run, Item: need.ID, Digest: need.Digest, Title: n.Title, Buttons: n.Buttons})
				changed = true
			}
		}
	}
	return changed
}

// isForPhone leaves out a notice that offers no answer, which is only an alert.
func isForPhone(need protocol.Need) bool {
	return need.Kind == protocol.NeedGate || need.Kind == protocol.NeedQuestion || len(view.Card(need).Choices) > 0
}

func isOpen(ask runs.Ask, views []protocol.RunView) bool {
	return slices.ContainsFunc(views, func(run protocol.RunView) bool {
		// A swarm's escalations are out of sight while its board does not answer.
		unseen := strings.HasPrefix(ask.Item, "e") && run.Swarm == nil
		return run.Run == ask.Run && (unseen || slices.ContainsFunc(run.NeedsYou, func(need protocol.Need) bool { return need.Digest == ask.Digest && isForPhone(need) }))
	})
}

func askOf(calls *runs.Calls, digest string) *runs.Ask {
	if i := slices.IndexFunc(calls.Asked, func(ask runs.Ask) bool { return ask.Digest == digest }); i >= 0 {
		return &calls.Asked[i]
	}
	return nil
}

// forget drops an ask, and its buttons if they are still to be sent.
func forget(calls *runs.Calls, digest string) (wasSent bool) {
	unsent := len(calls.Unsent)
	calls.Asked = slices.DeleteFunc(calls.Asked, func(ask runs.Ask) bool { return ask.Digest == digest })
	calls.Unsent = slices.DeleteFunc(calls.Unsent, func(n runs.Notification) bool { return n.About == digest && len(n.Buttons) > 0 })
	return len(calls.Unsent) == unsent
}

// ask offers Approve only beside the whole of what would be approved.
func (l link) ask(run protocol.RunView, need protocol.Need) runs.Notification {
	button := func(label string, kind protocol.RequestKind, text string) runs.Button {
		return runs.Button{Label: label, Token: rand.Text(), Request: protocol.Request{Kind: kind, Item: need.ID, Digest: need.Digest, Text: text}}
	}
	// A text is masked before it is cut.
	l.secrets.MaskAll(&run.Goal, &need.Text)
	n := runs.Notification{Title: view.PhoneTitle(run, need), About: need.Digest}
	if need.Kind != protocol.NeedGate {
		n.Text = view.PhoneQuestion(need)
		for _, option := range need.Options {
			n.Buttons = append(n.Buttons, button(option, protocol.RequestAnswer, option))
		}
		return n
	}
	need.Action = l.secrets.Mask(need.Action)
	deny := button("Deny", protocol.RequestDeny, "")
	n.Text, n.Buttons = view.PhoneGate(need, ""), []runs.Button{button("Approve", protocol.RequestApprove, ""), deny}
	var whyNot string
	switch {
	case !l.Approves:
		whyNot = view.PhoneOnlyDenies
	case strings.Contains(need.Action, secret.Withheld) || l.secrets.Holds(n.Text):
		whyNot = view.PhoneGateMasked
	case !l.message(n).Fits():
		whyNot = view.PhoneGateTooLong
	default:
		return n
	}
	n.Text, n.Buttons = view.PhoneGate(need, whyNot), []runs.Button{deny}
	return n
}

// press spends all the tokens of the ask that has this one, and returns that ask. Any other text does nothing.
func press(calls *runs.Calls, token string) *runs.Ask {
	for i := range calls.Asked {
		ask := &calls.Asked[i]
		for _, button := range ask.Buttons {
			if subtle.ConstantTimeCompare([]byte(button.Token), []byte(token)) == 1 {
				ask.Pressed, ask.Buttons = &button, nil
				return ask
			}
		}
	}
	return nil
}

func awaitsAnswer(calls runs.Calls) bool {
	return slices.ContainsFunc(calls.Asked, func(ask runs.Ask) bool { return len(ask.Buttons) > 0 })
}

func isUnderWay(calls runs.Calls) bool {
	return len(calls.Unsent) > 0 || awaitsAnswer(calls) || slices.ContainsFunc(calls.Asked, func(ask runs.Ask) bool { return ask.Pressed != nil })
}
