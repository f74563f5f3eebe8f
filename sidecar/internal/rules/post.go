package rules

import (
	"slices"

	"autodev/shared/protocol"
)

const (
	tailLength = 4
	// keptUserPosts bounds how many of the user's messages an audit is shown.
	keptUserPosts = 50
)

// ApplyPost folds the thread's next post into the state.
func (s *State) ApplyPost(post protocol.Post) {
	s.Seq = post.Seq
	aside := post.From == protocol.System && s.Turn != nil
	if post.Notice == nil && post.Answer == nil && post.AccountHandoff == nil && post.Delivery == nil && !post.Criteria && !aside {
		s.Topic = post.Seq
	}
	if post.Request != "" {
		s.Request = post.Request
	}
	if post.Checkpoint {
		s.Work.Kept = post.Snapshot
	}
	if post.Credit.Earned() || !post.ByParticipant() && s.Topic == post.Seq || post.Answer != nil {
		s.News = post.Seq
	}
	if post.ByParticipant() || post.From == protocol.Audit {
		update(&s.Seats, post.From, func(seat *Seat) { seat.Packets, seat.Overflowed, seat.Overflows = nil, false, 0 })
	}
	s.noteCorrection(post)
	s.noteTold(post)
	s.noteUnread(post)
	if post.Delivery != nil {
		s.applyDelivery(post.Seq, *post.Delivery)
	}
	switch {
	case post.ByParticipant():
		s.applyMove(post)
	case post.From == protocol.User:
		s.applyMessage(post)
	case post.Verdict != nil:
		s.applyVerdict(post.Seq, *post.Verdict)
	case post.Notice != nil:
		s.applyNotice(post)
	case post.Answer != nil:
		s.applyAnswer(post.Seq, *post.Answer)
	case post.Review != nil:
		s.applyReview(post)
	case post.AccountHandoff != nil:
		s.applyHandoff(post.Seq, *post.AccountHandoff)
	case post.Restored != nil:
		s.applyRestored(post.Snapshot)
	case post.News.Number != 0:
		s.applyNews(post)
	case post.Goal != "":
		s.Goal = post.Goal
		s.applyNewInstructions()
	case len(post.Unproved) > 0 && s.Claim != nil:
		s.Gate = &Gate{Seq: post.Seq, From: s.Claim.From, Action: post.Action, Text: post.Text, Unproved: true}
	}
	if s.Gate != nil && s.Gate.onClaim() && s.Claim == nil {
		s.Gate = nil
	}
}

func (s *State) applyMove(post protocol.Post) {
	s.Tail = appendKeeping(s.Tail, Move{
		Seq: post.Seq, From: post.From, Kind: post.Kind, Handoff: string(post.Handoff),
		Credit: post.Credit, LastChance: post.LastChance, TS: post.TS,
	}, tailLength)
	// The author has read all messages and answers, as only those that it reads reach the thread in
	// its turn. Those are past its cursor, so that a fresh session is shown them too.
	member := Member{Cursor: post.Seen, UserSeen: s.UserTotal, Spoke: post.Seq}
	for _, seq := range s.UserPosts {
		if seq > post.Seen {
			member.UserSeen--
		}
	}
	update(&s.Members, post.From, func(m *Member) { *m = member })
	s.Owed = slices.DeleteFunc(s.Owed, func(o Summons) bool { return o.Name == post.From })
	s.lapseApprovals(post)
	s.Work.pass(post.Snapshot)
	if s.Turn != nil {
		s.Turn.Posted = true
	}
	if s.Status == protocol.Planning {
		s.Status = protocol.Running
	}

	s.Claim, s.Deliveries = nil, nil
	if post.Kind != protocol.Wait {
		s.Waits = 0
	}
	switch {
	case post.Kind == protocol.Wait:
		s.Waits++
	case post.Kind == protocol.Gate:
		s.Gate = &Gate{
			Seq: post.Seq, From: post.From, Action: post.Action, Text: post.Text, Head: post.Snapshot.Head, Edited: post.Edited, Seal: post.Seal,
			Pushes:      post.Pushes,
			Credentials: post.Credentials,
		}
	case post.Kind == protocol.Done:
		s.Claim = &Claim{Seq: post.Seq, From: post.From}
		s.reopenCriteria()
	case post.Credit.Earned():
		s.progressed()
		s.Work.moveTo(post.Snapshot)
	default:
		s.Talk++
	}
	if post.AsksUser() {
		s.Question = new(post)
	}
}

func (s *State) applyMessage(post protocol.Post) {
	s.UserPosts = appendKeeping(s.UserPosts, post.Seq, keptUserPosts)
	s.UserTotal++
	if reader := s.addressee(post.To); reader != "" {
		s.summon(reader, post.Seq, RuleUserMessage)
		if i := s.placeOf(reader); post.Now { // It has the very next turn.
			s.Owed = slices.Concat(s.Owed[i:i+1], s.Owed[:i], s.Owed[i+1:])
		}
	}
	for i, notice := range s.Notices { // The user is back, and done with the browser.
		s.Notices[i].Holds = notice.Pinned
	}
	question := s.Question
	if s.applyNewInstructions(); post.LeavesQuestion {
		s.Question = question
	}
}

// applyNewInstructions gives the team a fresh start on what the user has just added.
func (s *State) applyNewInstructions() {
	s.progressed()
	s.Rejections, s.Waits = 0, 0
	s.Question, s.Claim = nil, nil
}

func systemPost(text string) protocol.Post {
	return protocol.Post{From: protocol.System, Kind: protocol.Say, Text: text}
}
