// Package report picks from a thread what someone who was away wants to read,
// and writes it as Markdown. It knows no disk.
package report

import (
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

const (
	keptMoments = 100
	momentChars = 600
)

// Summary is a report in the making.
type Summary struct {
	protocol.Report
	// gate is the latest gate, which the next verdict answers.
	gate protocol.Post
}

// New begins the report on a run.
func New(run protocol.RunView) *Summary {
	none := protocol.Moments{Latest: []protocol.Moment{}}
	return &Summary{Report: protocol.Report{RunView: run, Changes: []protocol.FileDiff{}, Work: none, Decisions: none}}
}

// Add takes the thread's next post. A new sort of moment is one more case here.
func (s *Summary) Add(post protocol.Post) {
	switch {
	case post.Kind == protocol.Gate:
		s.gate = post
	case post.Credit.Earned():
		keep(&s.Work, "work", post, post.Text)
	case post.Kind == protocol.Done:
		s.Summary = post.Text
		keep(&s.Work, "done", post, post.Text)
	case post.Verdict != nil:
		keep(&s.Decisions, "gate", post, s.verdict(post))
	case post.Review != nil:
		if post.From == protocol.Audit {
			s.Audit = &protocol.AuditVerdict{Seq: post.Seq, Accepted: post.Review.Accepted, Text: post.Text}
		}
		keep(&s.Decisions, "review", post, review(post))
	case post.Answer != nil:
		keep(&s.Decisions, "answer", post, post.Text)
	case post.AccountHandoff != nil:
		s.Handoffs = append(s.Handoffs, protocol.HandoffMoment{Seq: post.Seq, TS: post.TS, AccountHandoff: *post.AccountHandoff})
	case post.Restored != nil:
		keep(&s.Decisions, "restore", post, post.Text)
	case post.From == protocol.User:
		keep(&s.Decisions, "message", post, post.Text)
	}
}

// AddMark takes a mark of a swarm's timeline. A task's work is told of when it merges.
func (s *Summary) AddMark(mark protocol.Mark) {
	for _, lane := range s.Swarm.Lanes {
		if mark.Kind == protocol.MarkMerged && lane.Task == mark.Task {
			keep(&s.Work, "merge", protocol.Post{TS: mark.TS, From: mark.Task}, lane.Brief)
		}
	}
}

// AddYardstick takes what the last done did to the tests, and the accepting audit's reasons.
func (s *Summary) AddYardstick(yardstick protocol.Yardstick, justified []protocol.Justification) {
	s.FailWithOldTests, _ = rules.Failures(yardstick.Results)
	for _, file := range yardstick.Files {
		test := protocol.ChangedTest{YardstickFile: file}
		if i := slices.IndexFunc(justified, func(j protocol.Justification) bool { return j.Path == file.Path }); i >= 0 {
			test.Why = justified[i].Why
		}
		s.ChangedTests = append(s.ChangedTests, test)
	}
}

func (s *Summary) verdict(post protocol.Post) string {
	verdict, outcome := post.Verdict, "Denied"
	switch {
	case verdict.Gate != protocol.GateID(s.gate.Seq):
		return post.Text
	case verdict.ForRun:
		outcome = "Approved for the run"
	case verdict.Approved:
		outcome = "Approved"
	}
	text := fmt.Sprintf("%s by %s, for %s: %s", outcome, verdict.By, s.gate.From, s.gate.Action)
	if verdict.Reason != "" {
		text += " (" + verdict.Reason + ")"
	}
	return text
}

func review(post protocol.Post) string {
	switch {
	case post.Review.Accepted:
		return "Accepted. " + post.Text
	case post.From == protocol.System:
		// The rest is output and advice for the team.
		outcome, _, _ := strings.Cut(post.Text, "\n\n")
		return outcome
	}
	return "Sent back. " + post.Text
}

func keep(moments *protocol.Moments, kind string, post protocol.Post, text string) {
	moments.Total++
	moment := protocol.Moment{Seq: post.Seq, TS: post.TS, From: post.From, Kind: kind, Text: words.Cut(text, momentChars)}
	moments.Latest = insertByTime(moments.Latest, moment, func(m protocol.Moment) protocol.Time { return m.TS })
}
