package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

const (
	// quoteChars is how much of a notice, an answer or an action is quoted elsewhere.
	quoteChars = 300
	// keptNotices and keptReplies bound the state; the thread has them all.
	keptNotices = 100
	keptReplies = 20
	// browserTools is the one set of tools that a notice can hold.
	browserTools = "browser"
)

// Notice waits for the user while the run goes on.
type Notice struct {
	Seq  int64  `json:"seq"`
	From string `json:"from"`
	// Text is cut to what is quoted if there is a post at Seq, which has it whole.
	Text    string   `json:"text"`
	Options []string `json:"options,omitzero"`
	// Holds is set while the browser tools are held for this notice. Pinned
	// means that the user pressed Hold, which only Release undoes.
	Holds  bool `json:"holds,omitzero"`
	Pinned bool `json:"pinned,omitzero"`
	// Answered is set on one that stays only because it is Pinned.
	Answered bool `json:"answered,omitzero"`
}

// ID is the name by which the user answers it.
func (n Notice) ID() string { return protocol.NoticeID(n.Seq) }

func (n Notice) byParticipant() bool { return n.From != protocol.Examiner && n.From != protocol.System }

// Reply is an answered notice, on its way to the notice's author.
type Reply struct {
	Seq    int64  `json:"seq"`
	Notice string `json:"notice"`
	Answer string `json:"answer"`
}

// AdmitNotice turns the open turn's tell_user into a post, or says why not.
func (s *State) AdmitNotice(text string, hold, options []string) (protocol.Post, error) {
	options, err := AdmitOptions(options)
	if err := errors.Join(s.inTurnAs(protocol.RoleParticipant), CheckText(text), err); err != nil {
		return protocol.Post{}, err
	}
	if s.Turn.Noticed {
		return protocol.Post{}, errors.New("you have already told the user something this turn; put the rest in your post")
	}
	for _, tools := range hold {
		if tools != browserTools {
			return protocol.Post{}, fmt.Errorf("cannot hold %q; only %q can be held", words.Line(tools), browserTools)
		}
	}
	post := systemPost(fmt.Sprintf("Notice %s from %s: %s", protocol.NoticeID(s.Seq+1), s.Turn.Name, text))
	post.Notice, post.Options = &protocol.Notice{From: s.Turn.Name, Text: text, Hold: hold}, options
	return post, nil
}

func (s *State) applyNotice(post protocol.Post) {
	notice := post.Notice
	if len(s.Notices) >= keptNotices {
		// Dropping a notice would release its hold, so the oldest without one goes.
		oldest := max(slices.IndexFunc(s.Notices, func(n Notice) bool { return !n.Holds }), 0)
		s.Notices = slices.Delete(s.Notices, oldest, oldest+1)
	}
	s.Notices = append(s.Notices, Notice{
		Seq: post.Seq, From: notice.From, Text: words.Cut(notice.Text, quoteChars), Options: post.Options, Holds: len(notice.Hold) > 0,
	})
	if s.Turn != nil && notice.Assumed == "" {
		s.Turn.Noticed = true
	}
}

// notice finds an open notice by id, or returns nil.
func (s *State) notice(id string) *Notice {
	for i := range s.Notices {
		if strings.EqualFold(s.Notices[i].ID(), id) {
			return &s.Notices[i]
		}
	}
	return nil
}

func (s *State) applyAnswer(seq int64, answer protocol.Answer) {
	notice := s.notice(answer.Notice)
	if notice == nil {
		return
	}
	reader := notice.From
	if !notice.byParticipant() {
		reader = cmp.Or(s.lastMove().From, reader) // They take no turns. The whole team reads the answer with the goal.
	} else {
		update(&s.Members, reader, func(m *Member) {
			m.Replies = appendKeeping(m.Replies, Reply{Seq: seq, Notice: notice.Text, Answer: words.Cut(answer.Text, quoteChars)}, keptReplies)
		})
	}
	// Without a turn of its own, the answer would be read late or never.
	if s.Claim != nil || s.Waits > 0 {
		s.Claim, s.Waits = nil, 0
		s.summon(reader, seq, RuleAnswer)
	}
	notice.Answered, notice.Holds = true, notice.Pinned
	s.dropSettledNotices()
}

func (s *State) applyHold(hold protocol.Hold) {
	if notice := s.notice(hold.Notice); notice != nil {
		notice.Holds, notice.Pinned = hold.Held, hold.Held
		s.dropSettledNotices()
	}
}

func (s *State) dropSettledNotices() {
	s.Notices = slices.DeleteFunc(s.Notices, func(n Notice) bool { return n.Answered && !n.Pinned })
}

// BrowserHold is the notice that holds the browser tools, if one does. Requests
// still in the inbox count, so that Hold and Release work in mid-turn.
func (s *State) BrowserHold(pending []protocol.Request) (notice Notice, held bool) {
	foreseen := State{Seq: s.Seq, Request: s.Request, Notices: slices.Clone(s.Notices)}
	for _, request := range pending {
		// A message releases holds, but one that is still pending may be older than the notice.
		if request.Kind != protocol.RequestMessage {
			foreseen.Foresee(request)
		}
	}
	if i := slices.IndexFunc(foreseen.Notices, func(n Notice) bool { return n.Holds }); i >= 0 {
		return foreseen.Notices[i], true
	}
	return Notice{}, false
}
