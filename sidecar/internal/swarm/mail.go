package swarm

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/plan"
)

// syncMail brings the thread and the log up to date with each other, between two steps.
// A message gives the speaker a turn if wakes says so.
func (m *member) syncMail(wakes func(protocol.Message) bool) error {
	state := m.ledger.State
	m.Limits.Report(m.address, state)
	m.acknowledge(len(state.Deliveries) == 0)
	for _, message := range m.Plan().History(m.address) {
		if message.N <= state.Delivered {
			continue
		}
		if err := m.passRuling(message.Ruling); err != nil {
			return err
		}
		delivery := protocol.Delivery{Number: message.N}
		if message.Wakes && wakes(message) {
			delivery.For = m.speaker.Name
		}
		if err := m.deliver(message, delivery); err != nil {
			return err
		}
	}
	m.acknowledge(!state.Owes(m.speaker.Name))
	return context.Cause(m.Ctx)
}

func (m *member) deliver(message protocol.Message, delivery protocol.Delivery) error {
	post := rules.Delivered(plan.Render(message), delivery)
	if message.From == protocol.User && message.Kind == protocol.MessageNotify {
		post.From, post.Text = protocol.User, message.Text // sent on another machine; the audit must see it as the user's
	}
	if message.ForUser {
		id := protocol.NoticeID(m.ledger.State.Seq + 1)
		post.Text = fmt.Sprintf("Notice %s to the user: %s", id, post.Text)
		post.Notice, post.Delivery.For = &protocol.Notice{From: message.From, Text: message.Text}, ""
		post.Options = message.Options
	}
	post, err := m.ledger.Post(post)
	if err == nil {
		m.TellOfNotice(protocol.Running, post)
	}
	return err
}

// acknowledge marks the delivered messages as read in the log, if the speaker has acted on them all.
func (m *member) acknowledge(actedOn bool) {
	last := m.ledger.State.Delivered
	if actedOn && slices.ContainsFunc(m.Plan().Mail(m.address), func(mail protocol.Message) bool { return mail.Wakes && mail.N <= last }) {
		m.do(protocol.Act{Read: last})
	}
}

// passRuling closes the thread's gate with the verdict that the user gave on the board.
func (m *member) passRuling(ruling *protocol.Ruling) error {
	open := m.ledger.State.Gate
	if ruling == nil || open == nil || open.ID() != ruling.Gate || open.Action != ruling.Action {
		return nil
	}
	request := protocol.Request{Kind: protocol.RequestDeny, Item: ruling.Gate, Text: ruling.Reason, ForRun: ruling.ForRun}
	if ruling.Approved {
		request.Kind = protocol.RequestApprove
	}
	record, err := m.ledger.State.Carry(request)
	if err != nil {
		return err
	}
	return m.ledger.Store(record)
}

// shareVerdict puts in the log what the user has just said to a gate on this thread.
func (m *member) shareVerdict(step rules.Step) error {
	speak, _ := step.(rules.Speak)
	if speak.Rule != rules.RuleVerdict {
		return nil
	}
	posts, err := ledger.PostsAt(m.Run, speak.Read)
	if err != nil || posts[0].Verdict.By != protocol.User {
		return err
	}
	verdict := *posts[0].Verdict
	seq, _ := strconv.ParseInt(strings.TrimPrefix(verdict.Gate, "g"), 10, 64)
	// To send work back that has criteria unproved denies no action.
	if posts, err = ledger.PostsAt(m.Run, seq); err == nil && len(posts[0].Unproved) == 0 {
		ruling := protocol.Ruling{Action: posts[0].Action, Credentials: posts[0].Credentials, Verdict: verdict}
		m.Act(protocol.Act{From: protocol.User, Key: m.Key(m.address, "verdict", speak.Read), Ruling: &ruling})
	}
	return err
}
