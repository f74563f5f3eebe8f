package rules

import (
	"errors"
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Record is a post or a journal entry that is yet to be stored. One is set.
type Record struct {
	Post  *protocol.Post
	Entry *protocol.Entry
}

// Carry is the record that carries out any request but those that Halts names.
// The error says why the request does not apply.
func (s *State) Carry(request protocol.Request) (Record, error) {
	if request.Goal != "" && s.Started() && request.Goal != s.Begin.Goal {
		return Record{}, errors.New("it was given for another goal, before this run began")
	}
	var post protocol.Post
	var err error
	switch request.Kind {
	case protocol.RequestMessage:
		post, err = message(request.Text, request.To), CheckText(request.Text)
		post.LeavesQuestion = s.Question != nil && (request.LeavesQuestion || request.To != "" && request.To != s.Question.From)
	case protocol.RequestApprove, protocol.RequestDeny:
		post, err = s.carryVerdict(request)
	case protocol.RequestAnswer:
		post, err = s.carryAnswer(request)
	case protocol.RequestNews:
		post, err = s.carryNews(request)
	case protocol.RequestHold, protocol.RequestRelease, protocol.RequestDismiss:
		return s.carryForNotice(request)
	case protocol.RequestSendNow: // MarkNow has done all that it asks.
		return Record{Entry: &protocol.Entry{Request: request.ID}}, nil
	case protocol.RequestDeadline:
		return Record{Entry: &protocol.Entry{Request: request.ID, Deadline: request.Until, NoDeadline: request.Until.IsZero()}}, nil
	default:
		err = fmt.Errorf("unknown request %q", request.Kind)
	}
	if err != nil {
		return Record{}, err
	}
	post.Request, post.Now = request.ID, request.Now
	return Record{Post: &post}, nil
}

// Foresee applies a request that is still in the inbox, as the daemon will.
// It is for a reader's own copy of the state.
func (s *State) Foresee(request protocol.Request) {
	if request.ID == s.Request {
		return
	}
	switch record, _ := s.Carry(request); {
	case record.Post != nil:
		record.Post.Seq = s.Seq
		s.ApplyPost(*record.Post)
	case record.Entry != nil:
		s.ApplyEntry(*record.Entry)
	}
}

func message(text, to string) protocol.Post {
	return protocol.Post{From: protocol.User, Kind: protocol.Say, Text: text, To: to}
}

func (s *State) carryVerdict(request protocol.Request) (protocol.Post, error) {
	switch {
	case s.Gate == nil:
		return protocol.Post{}, errors.New("no gate is open")
	case !strings.EqualFold(s.Gate.ID(), request.Item):
		return protocol.Post{}, fmt.Errorf("gate %s is not open; the open one is %s: %s", words.Line(request.Item), s.Gate.ID(), words.Line(s.Gate.Action))
	}
	approved := request.Kind == protocol.RequestApprove
	return s.verdictPost(protocol.Verdict{
		Gate: s.Gate.ID(), Approved: approved, By: protocol.User, Reason: request.Text, ForRun: approved && request.ForRun,
	}), checkSize("reason", request.Text)
}

func (s *State) carryAnswer(request protocol.Request) (protocol.Post, error) {
	if err := CheckText(request.Text); err != nil {
		return protocol.Post{}, err
	}
	if q := s.Question; q != nil && strings.EqualFold(protocol.QuestionID(q.Seq), request.Item) {
		return message(request.Text, q.From), nil
	}
	if s.Gate != nil && strings.EqualFold(s.Gate.ID(), request.Item) {
		return protocol.Post{}, fmt.Errorf("%s is a gate; answer it with `autodev approve` or `autodev deny`", s.Gate.ID())
	}
	notice := s.notice(request.Item)
	if notice == nil || notice.Answered {
		return protocol.Post{}, fmt.Errorf("no open notice or question is called %s; `autodev status` lists them", words.Line(request.Item))
	}
	post := systemPost(fmt.Sprintf("The user answered %s's notice %s: %s", notice.From, notice.ID(), request.Text))
	post.Answer = &protocol.Answer{Notice: notice.ID(), Text: request.Text}
	return post, nil
}

func (s *State) carryForNotice(request protocol.Request) (Record, error) {
	notice := s.notice(request.Item)
	if notice == nil {
		return Record{}, fmt.Errorf("no open notice is called %s; `autodev notice` lists them", words.Line(request.Item))
	}
	if request.Kind == protocol.RequestDismiss {
		return Record{Entry: &protocol.Entry{Request: request.ID, Dismissed: notice.ID()}}, nil
	}
	hold := protocol.Hold{Notice: notice.ID(), Held: request.Kind == protocol.RequestHold}
	return Record{Entry: &protocol.Entry{Request: request.ID, Hold: &hold}}, nil
}

// Halts reports whether a request is a pause, a stop or a resume. Those are
// not carried out one by one: see Halt.
func Halts(request protocol.Request) bool {
	return request.Kind == protocol.RequestPause || request.Kind == protocol.RequestStop || request.Kind == protocol.RequestResume
}

// Halt is the stop that the inbox asks for, if any. A resume withdraws what
// came before it, and a pause does not soften a stop.
func Halt(requests []protocol.Request) (stop Stop, asked bool) {
	for _, request := range requests {
		switch {
		case request.Kind == protocol.RequestResume:
			stop = Stop{}
		case request.Kind == protocol.RequestStop:
			stop = Stopped()
		case request.Kind == protocol.RequestPause && request.Cause != "" && stop.Status != protocol.Idle:
			stop = pause(request.Cause, "%s", request.Text)
		case request.Kind == protocol.RequestPause && stop.Status == "":
			stop = Paused()
		}
	}
	return stop, stop.Status != ""
}

// Paused is the status of a run that the user paused.
func Paused() Stop { return pause(protocol.CauseUser, "You paused the run.") }

// Stopped is the status of a run that the user stopped.
func Stopped() Stop {
	return Stop{Status: protocol.Idle, Cause: protocol.CauseUser, Reason: "You stopped the run.", Next: "autodev start"}
}
