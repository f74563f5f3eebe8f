package prompt

import (
	"fmt"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

// Turn is a turn that is about to be launched.
type Turn struct {
	rules.Speak
	rules.Unread
	// Index holds the posts that Unread names, and any older ones that the turn is for, in order.
	Index []protocol.Post
	// AsksOtherwise is set for a role that may not post a question to the user.
	AsksOtherwise bool
	// Unfinished names a merge or the like that is under way.
	Unfinished string
	// NoMemory spares a fresh session from reading an empty memory.
	NoMemory bool
	Budget   rules.Budget
	// Now is when it is launched.
	Now time.Time
}

// turnFacts is all that turn.md reads.
type turnFacts struct {
	Turn
	Skipped, SkippedLimit int
	Quoted                map[int64]string
	ReadIsShown, SentBack bool
	Replies               []rules.Reply
	OpeningChecks         []protocol.CheckResult
	Silent, Uncredited    bool
	Interrupted           bool
	OpenGate, Base        string
	TalkLeft, TurnsLeft   int
	MinutesLeft           int
}

// Turn is a turn's news. Its size does not grow with the thread.
func (t Templates) Turn(state *rules.State, config protocol.Config, turn Turn) string {
	member := state.Members[turn.Participant.Name]
	facts := turnFacts{
		Turn:        turn,
		Skipped:     int(turn.After - turn.Cursor),
		Replies:     member.Replies,
		Silent:      member.Silent > 0,
		Interrupted: member.Interrupted,
		TalkLeft:    config.MaxTalkTurns - state.Talk,
		TurnsLeft:   config.MaxTurns - state.Launches - 1,
		SentBack:    slices.ContainsFunc(turn.Index, func(p protocol.Post) bool { return p.Seq == turn.Read && sendsBack(p) }),
		Uncredited: slices.ContainsFunc(state.Tail, func(m rules.Move) bool {
			return m.Seq == member.Spoke && m.Credit == protocol.CreditNone
		}),
	}
	facts.SkippedLimit = min(facts.Skipped, MaxPagePosts)
	for _, post := range turn.Index {
		if post.Seq > turn.Cursor && post.Seq <= turn.After {
			facts.Skipped--
		}
	}
	quoted, cut := turn.quoted()
	facts.Quoted, facts.ReadIsShown = quoted, !slices.Contains(cut, turn.Read)
	if state.Checks != nil && state.Checks.Claim == 0 && member.Spoke == 0 {
		facts.OpeningChecks = state.Checks.Results
	}
	if len(state.Tail) > 0 {
		facts.Base = fmt.Sprintf("%.12s", state.BaseCommit())
	}
	if deadline := turn.Budget.Deadline; !deadline.IsZero() {
		facts.MinutesLeft = max(int(deadline.Sub(turn.Now).Minutes()), 1)
	}
	if state.Gate != nil {
		facts.OpenGate = state.Gate.ID()
	}
	return t.Render("turn.md", facts)
}

// Interjection brings a turn the message or the answer that post will put on the thread.
func (t Templates) Interjection(post protocol.Post) string {
	if post.Answer != nil {
		post.Text = post.Answer.Text
	}
	return t.Render("interjection.md", struct {
		Answer *protocol.Answer
		Quoted string
	}{post.Answer, words.Cut(words.Quote(post.Text), messageChars)})
}
