package rules

import (
	"fmt"
	"slices"

	"autodev/shared/protocol"
)

// IsMessage reports whether a request is words for an agent to read: a message or an answer.
func IsMessage(request protocol.Request) bool {
	return request.Kind == protocol.RequestMessage || request.Kind == protocol.RequestAnswer
}

// MarkNow sets Now on each of an inbox's messages that a later request has asked to send now.
func MarkNow(requests []protocol.Request) []protocol.Request {
	for i, message := range requests {
		names := func(r protocol.Request) bool { return r.Kind == protocol.RequestSendNow && r.Item == message.ID }
		requests[i].Now = IsMessage(message) && (message.Now || slices.ContainsFunc(requests, names))
	}
	return requests
}

// Reach says how a message in the inbox of a live run gets to its reader. Until
// the speaker has read it, it stays there, so no post or crash can pass it over.
func (s *State) Reach(message protocol.Request) protocol.Reach {
	waits := func(format string, args ...any) protocol.Reach {
		return protocol.Reach{Reaches: protocol.AtNextTurn, Waits: fmt.Sprintf(format, args...)}
	}
	switch turn, reader := s.Turn, s.readerOf(message); {
	case message.Now:
		return protocol.Reach{Reaches: protocol.AtOnce}
	case turn != nil && turn.Role == protocol.RoleAudit:
		return waits("It waits for the audit to end.")
	case turn == nil && s.Claim != nil && !s.Claim.Accepted:
		return waits("It waits for the work to be checked.")
	case s.InTurn() != nil:
		return protocol.Reach{Reaches: protocol.AtNextTurn}
	case turn.ForPacket:
		return waits("It waits for %s to hand off to another account.", turn.Name)
	case reader != "" && reader != turn.Name:
		return waits("It is for %s, and waits for %s's turn to end.", reader, turn.Name)
	case !turn.Listens:
		return waits("It waits for %s's turn to end, as its provider (%s) takes no message in mid-turn.", turn.Name, turn.Provider)
	}
	return protocol.Reach{Reaches: protocol.AtToolCall, Reader: s.Turn.Name}
}

// readerOf is the participant that a request's words are for; empty if they are for whoever speaks.
func (s *State) readerOf(request protocol.Request) string {
	if request.Kind == protocol.RequestMessage {
		return s.addressee(request.To)
	}
	if notice := s.notice(request.Item); notice != nil {
		if !notice.byParticipant() {
			return ""
		}
		return notice.From
	}
	return s.addressee("")
}

// addressee is who a message gives a turn: the one that it names, or else whoever waits for the user.
func (s *State) addressee(to string) string {
	switch {
	case to != "":
		return to
	case s.Question != nil:
		return s.Question.From
	case s.Gate != nil:
		return s.Gate.From
	}
	return ""
}

// noteUnread keeps track of the user's words that are on the thread, and that no model has been given.
func (s *State) noteUnread(post protocol.Post) {
	if post.ByParticipant() {
		s.markRead(post.Seen)
	} else if (post.From == protocol.User || post.Answer != nil) && post.ReadBy == "" {
		s.NotRead = appendKeeping(s.NotRead, post.Seq, keptUserPosts)
	}
}

func (s *State) markRead(upTo int64) {
	if s.NotRead = slices.DeleteFunc(s.NotRead, func(seq int64) bool { return seq <= upTo }); len(s.NotRead) == 0 {
		s.NotRead = nil
	}
}
