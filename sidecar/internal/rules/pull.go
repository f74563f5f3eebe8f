package rules

import (
	"cmp"
	"errors"

	"autodev/shared/protocol"
)

const (
	// MaxRounds is how often a pull request may reopen its run before that pauses.
	MaxRounds = 10
	// keptRounds is how many of them an audit is shown.
	keptRounds = 3
)

// Pull is what a run has heard from its pull request.
type Pull struct {
	// News is the number of the last that was carried.
	News int `json:"news,omitzero"`
	// Rounds counts toward MaxRounds, and Posts began the latest.
	Rounds int     `json:"rounds,omitzero"`
	Posts  []int64 `json:"posts,omitzero"`
	// Base is the base branch's commit that was last merged in.
	Base string `json:"base,omitzero"`
	// Approved is the action of the last gate on a push that the user approved.
	Approved string `json:"approved,omitzero"`
}

// BaseCommit is the one that the team's work is measured from.
func (s *State) BaseCommit() string { return cmp.Or(s.Pull.Base, s.Begin.Base.Head) }

// AcceptedDone is the seq of the done with which the run has completed; zero if it has not.
func (s *State) AcceptedDone() int64 {
	if s.Status != protocol.Completed || s.Claim == nil {
		return 0
	}
	return s.Claim.Seq
}

// AcceptedFiles are those of the AcceptedDone: what the audit was given, whatever has been edited since.
func (s *State) AcceptedFiles() protocol.Snapshot {
	files := cmp.Or(s.Work.Left, s.Work.Kept)
	files.Tree = cmp.Or(s.Claim.Verdict.Tree, files.Tree)
	return files
}

// carryNews gives a post by the system, so that it is no message, correction or grant of the user's.
func (s *State) carryNews(request protocol.Request) (protocol.Post, error) {
	post := Delivered(request.Text, protocol.Delivery{For: request.To})
	switch {
	case request.News.Number <= s.Pull.News:
		return post, errors.New("the run has had it already")
	case request.News.Action != "" && s.Claim == nil:
		return post, errors.New("the team has gone back to work")
	case request.News.Action != "":
		post.Kind, post.Action, post.Delivery = protocol.Gate, request.News.Action, nil
	}
	post.News = request.News
	return post, CheckText(request.Text)
}

func (s *State) applyNews(post protocol.Post) {
	s.Pull.News = post.News.Number
	if post.Kind != protocol.Gate {
		s.Pull.Base, s.Pull.Posts = cmp.Or(post.News.Base, s.Pull.Base), appendKeeping(s.Pull.Posts, post.Seq, keptRounds)
		s.Pull.Rounds, s.Rejections = s.Pull.Rounds+1, 0
	} else if s.Claim != nil {
		s.Gate = &Gate{Seq: post.Seq, From: s.Claim.From, Action: post.Action, Text: post.Text, Publishes: true}
	}
}
