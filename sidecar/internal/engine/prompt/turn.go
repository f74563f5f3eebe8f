package prompt

import (
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

// Turn is a turn that is about to be launched.
type Turn struct {
	rules.Speak
	rules.Unread
	// Index holds the posts that Unread names, in order.
	Index []protocol.Post
	// Unfinished names a merge or the like that is under way.
	Unfinished string
	// Now is when it is launched.
	Now time.Time
}

// turnFacts is all that turn.md reads.
type turnFacts struct {
	Turn
	Skipped, SkippedLimit int
	ReadIsShown           bool
	Replies               []rules.Reply
	OpeningChecks         []protocol.CheckResult
	Silent, Uncredited    bool
	OpenGate, Base        string
	TalkLeft, TurnsLeft   int
	CostLeft              float64
	MinutesLeft           int
}

// Turn is a turn's news. Its size does not grow with the thread.
func (t Templates) Turn(state *rules.State, config protocol.Config, turn Turn) string {
	member := state.Members[turn.Participant.Name]
	facts := turnFacts{
		Turn:      turn,
		Skipped:   int(turn.After - turn.Cursor),
		Replies:   member.Replies,
		Silent:    member.Silent > 0,
		TalkLeft:  config.MaxTalkTurns - state.Talk,
		TurnsLeft: config.MaxTurns - state.Launches - 1,
		ReadIsShown: slices.ContainsFunc(turn.Index, func(p protocol.Post) bool {
			return p.Seq == turn.Read && p.From == protocol.User && utf8.RuneCountInString(p.Text) <= messageChars
		}),
		Uncredited: slices.ContainsFunc(state.Tail, func(m rules.Move) bool {
			return m.Seq == member.Spoke && m.Credit == protocol.CreditNone
		}),
	}
	facts.SkippedLimit = min(facts.Skipped, MaxPagePosts)
	if state.Checks != nil && state.Checks.Claim == 0 && member.Spoke == 0 {
		facts.OpeningChecks = state.Checks.Results
	}
	if len(state.Tail) > 0 {
		facts.Base = fmt.Sprintf("%.12s", state.Begin.Base.Head)
	}
	facts.CostLeft, _ = state.CostLeft(config)
	if !state.Deadline.IsZero() {
		facts.MinutesLeft = max(int(state.Deadline.Sub(turn.Now).Minutes()), 1)
	}
	if state.Gate != nil {
		facts.OpenGate = state.Gate.ID()
	}
	return t.Render("turn.md", facts)
}
