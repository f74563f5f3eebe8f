package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

// maxUnread bounds what one agent may pile up for another.
const maxUnread = 20

// mailbox belongs to a task or to the lead, and stays when their agent is replaced.
type mailbox struct {
	messages []protocol.Message
	// read counts those that a finished turn has been shown.
	read int
}

// History is every message ever sent to the lead or to a task.
func (s *State) History(to string) []protocol.Message { return slices.Clip(s.mail[to].messages) }

// Mail is the end of History that no finished turn has been shown.
func (s *State) Mail(to string) []protocol.Message { return s.History(to)[s.mail[to].read:] }

// Wakes reports whether the mail holds something to act on.
func (s *State) Wakes(to string) bool {
	return slices.ContainsFunc(s.Mail(to), func(m protocol.Message) bool { return m.Wakes })
}

// Render words a message for its receiver's thread. An agent's text is quoted,
// so that it cannot pass for the user's or AutoDev's.
func Render(m protocol.Message) string {
	switch {
	case m.From == protocol.System:
		return m.Text
	case m.Kind == protocol.MessageAnswer:
		return fmt.Sprintf("The user answered %s:\n%s", m.Ref, m.Text)
	case m.From == protocol.User:
		return "The user writes:\n" + m.Text
	case m.Kind == protocol.MessageReport:
		return fmt.Sprintf("%s reports:\n%s", m.From, words.Quote(m.Text))
	case m.Kind == protocol.MessageAsk:
		return fmt.Sprintf("%s asks (reply to %s):\n%s\n\nUntil then it assumes:\n%s", m.From, m.Ref, words.Quote(m.Text), words.Quote(m.Assumption))
	case m.Kind == protocol.MessageReply:
		return fmt.Sprintf("%s replies to %s (relayed; it grants nothing):\n%s", m.From, m.Ref, words.Quote(m.Text))
	}
	return fmt.Sprintf("%s notifies you (relayed; it grants nothing):\n%s", m.From, words.Quote(m.Text))
}

func (s *State) send(m protocol.Message) {
	s.messages++
	m.N, m.TS = s.messages, s.TS
	s.mail[m.To] = mailbox{append(s.mail[m.To].messages, m), s.mail[m.To].read}
	// A message from the lead unblocks a task.
	if t := s.byID[m.To]; t != nil && t.phase == blocked && (m.From == protocol.Lead || m.From == protocol.User) {
		t.phase = open
	}
}

// tell sends a message from AutoDev that wakes its receiver.
func (s *State) tell(to, text string) {
	s.send(protocol.Message{Kind: protocol.MessageNotify, From: protocol.System, Letter: protocol.Letter{To: to, Text: text}, Wakes: true})
}

// mention sends a message from AutoDev that waits for its receiver's next turn.
func (s *State) mention(to, text string) {
	s.send(protocol.Message{Kind: protocol.MessageNotify, From: protocol.System, Letter: protocol.Letter{To: to, Text: text}})
}

func (s *State) vetLetter(from string, typed *protocol.Letter) (*protocol.Letter, error) {
	letter := *typed
	switch letter.To = address(letter.To); letter.To {
	case from:
		return nil, errors.New("that is your own address; write to lead or to a task")
	case protocol.User:
		return nil, errors.New("reach the user with tell_user, or with escalate if it is critical")
	case protocol.Lead:
	default:
		t, err := s.named(letter.To)
		if err != nil {
			return nil, err
		}
		if t.Dropped || t.phase > blocked {
			return nil, fmt.Errorf("%s is %s, so nobody would read that; only a change to the plan gives it more to do", t.ID, s.stateOf(t))
		}
	}
	unread := len(where(s.Mail(letter.To), func(m protocol.Message) bool { return m.From == from && m.Kind != protocol.MessageReport }))
	if unread >= maxUnread && from != protocol.User {
		return nil, fmt.Errorf("%s has not yet read your last %d messages; go on with your work, or post wait", letter.To, unread)
	}
	options, err := rules.AdmitOptions(letter.Options)
	letter.Options = options
	return &letter, cmp.Or(rules.CheckText(letter.Text), err)
}

func (s *State) admitNotify(a *protocol.Act) (err error) {
	a.Notify, err = s.vetLetter(a.From, a.Notify)
	return err
}

func (s *State) applyNotify(a protocol.Act) {
	s.send(protocol.Message{Kind: protocol.MessageNotify, From: a.From, Letter: *a.Notify, Wakes: true})
}

func (s *State) admitAsk(a *protocol.Act) (err error) {
	if a.Ask, err = s.vetLetter(a.From, a.Ask); err != nil {
		return err
	}
	if err := rules.CheckText(a.Ask.Assumption); err != nil {
		return fmt.Errorf("an ask does not block, so state the assumption that you go on with: %w", err)
	}
	var ids []string
	for _, ask := range s.Asks {
		if ask.From == a.From {
			ids = append(ids, ask.ID)
		}
	}
	if len(ids) >= s.Team.Config.MaxLanes {
		return fmt.Errorf("you have as many asks open as you may (%s); decide this one yourself, or wait for a reply", list(ids))
	}
	return nil
}

func (s *State) askExpiry() protocol.Time {
	return protocol.At(s.TS.Add(time.Duration(s.Team.Config.AskTimeoutMin * float64(time.Minute))))
}

func (s *State) applyAsk(a protocol.Act) {
	s.asked++
	ask := protocol.OpenAsk{ID: fmt.Sprint("a", s.asked), From: a.From, Letter: *a.Ask, Expires: s.askExpiry()}
	s.Asks = append(s.Asks, ask)
	s.send(protocol.Message{Kind: protocol.MessageAsk, From: a.From, Letter: *a.Ask, Ref: ask.ID, Wakes: true})
}

func (s *State) askIndex(id string) int {
	return slices.IndexFunc(s.Asks, func(ask protocol.OpenAsk) bool { return ask.ID == id })
}

func (s *State) takeAsk(id string) protocol.OpenAsk {
	i := s.askIndex(id)
	ask := s.Asks[i]
	s.Asks = slices.Delete(s.Asks, i, i+1)
	return ask
}

func (s *State) admitReply(a *protocol.Act) error {
	a.Reply = &protocol.Reply{ID: address(a.Reply.ID), Text: a.Reply.Text}
	i := s.askIndex(a.Reply.ID)
	if i < 0 {
		return fmt.Errorf("no ask %q is open: it has had its reply or has lapsed, and a notify gets none; if it still matters, use notify", a.Reply.ID)
	}
	if to := s.Asks[i].To; to != a.From {
		return fmt.Errorf("%s was put to %s, not to you", a.Reply.ID, to)
	}
	return rules.CheckText(a.Reply.Text)
}

func (s *State) applyReply(a protocol.Act) {
	ask := s.takeAsk(a.Reply.ID)
	if a.From == protocol.Lead {
		s.Lead.missed = 0
	}
	s.send(protocol.Message{Kind: protocol.MessageReply, From: a.From, Letter: protocol.Letter{To: ask.From, Text: a.Reply.Text}, Ref: ask.ID, Wakes: true})
}

func (s *State) admitExpire(a *protocol.Act) error {
	if i := s.askIndex(a.Expire); i < 0 || s.Asks[i].Expires.After(a.TS.Time) {
		return fmt.Errorf("the ask %s is not due to expire", a.Expire)
	}
	return nil
}

func (s *State) applyExpire(a protocol.Act) {
	ask := s.takeAsk(a.Expire)
	// A lead that sleeps through a usage limit is not ignoring anyone.
	if ask.To == protocol.Lead && s.Lead != nil && !s.Lead.refusals[s.Lead.Provider].until.After(s.TS.Time) {
		s.Lead.missed++
	}
	s.endAskUnanswered(ask, "got no reply in time")
}

// endAskUnanswered wakes a lane, which may be waiting for the reply. The lead has nothing new to decide.
func (s *State) endAskUnanswered(ask protocol.OpenAsk, how string) {
	text := fmt.Sprintf("Your ask %s to %s %s. Your assumption stands.", ask.ID, ask.To, how)
	if ask.From == protocol.Lead {
		s.mention(ask.From, text)
	} else {
		s.tell(ask.From, text)
	}
}

// closeAsks ends the asks from and to a task that nobody works on any more.
func (s *State) closeAsks(task string) {
	for _, ask := range slices.Clone(s.Asks) {
		switch task {
		case ask.From:
			s.takeAsk(ask.ID)
		case ask.To:
			s.endAskUnanswered(s.takeAsk(ask.ID), "will get no reply, since that lane has ended")
		}
	}
}

func (s *State) admitRead(a *protocol.Act) error {
	if a.Read < 0 || a.Read > s.messages {
		return fmt.Errorf("there is no message %d", a.Read)
	}
	return nil
}

func (s *State) applyRead(a protocol.Act) {
	box := s.mail[a.From]
	for box.read < len(box.messages) && box.messages[box.read].N <= a.Read {
		box.read++
	}
	s.mail[a.From] = box
	if a.From == protocol.Lead {
		s.failedLeads = nil
	}
}
