package rules

import (
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
)

// Exam is where the examiner's work stands.
type Exam struct {
	// Instructions are those that the criteria answer to. The examiner is due while the user's are others.
	Instructions string `json:"instructions,omitzero"`
	// Problem is why the examiner failed. It leaves the criteria to the audit.
	Problem string `json:"problem,omitzero"`
	// Untold is set until the thread has the criteria, and Questions holds those that are yet to be asked.
	Untold    bool                  `json:"untold,omitzero"`
	Questions []protocol.Assumption `json:"questions,omitzero"`
	Spent     protocol.Spend        `json:"spent,omitzero"`
}

// AwaitExam holds a done back until the examiner has ended.
type AwaitExam struct{}

// AfterExam is for a run whose criteria are due. It is step, unless that would judge the work by them.
func AfterExam(step Step) Step {
	switch step.(type) {
	case RunProofs, RunAudit:
		return AwaitExam{}
	}
	return step
}

// Examiner picks whose provider settings the examiner uses, if the team has one.
func Examiner(team protocol.Team) *protocol.Participant {
	if team.Config.Examiner == protocol.NoExaminer || len(team.Participants) == 0 {
		return nil
	}
	if named, ok := team.Participant(team.Config.Examiner); ok {
		return &named
	}
	author := team.Participants[max(slices.IndexFunc(team.Participants, writes), 0)]
	// A script was written for the roles that its author knew of.
	if auditor := Auditor(team, author.Name); auditor.Provider != protocol.Command {
		return &auditor
	}
	return nil
}

func (s *State) applyExam(exam protocol.Exam) {
	if more := exam.Spent.Minus(s.Exam.Spent); more != (protocol.Spend{}) {
		s.addSpend(protocol.Examiner, more)
	}
	s.Exam.Spent = exam.Spent
	if exam.Stopped {
		return
	}
	s.Exam.Instructions, s.Exam.Problem = exam.Instructions, exam.Problem
	if exam.Criteria == nil {
		return
	}
	same := slices.EqualFunc(s.Criteria, exam.Criteria, func(a, b protocol.Criterion) bool { return a.ID == b.ID && a.Text == b.Text })
	s.Exam.Untold, s.Exam.Questions = s.Exam.Untold || !same, exam.Questions
	s.Criteria = exam.Criteria
	s.reopenCriteria()
	if s.Claim != nil {
		s.Claim.Proved = ""
		s.Claim.dropVerdict()
	}
}

// Untold is the next post that tells of the examiner's work, if any is left.
func (s *State) Untold() (post protocol.Post, found bool) {
	if s.Exam.Untold {
		lines := []string{"The work will be judged by these criteria:\n"}
		for _, c := range s.Criteria {
			lines = append(lines, fmt.Sprintf("- %s: %s", c.ID, c.Text))
		}
		post = systemPost(strings.Join(lines, "\n"))
		post.Criteria = true
		return post, true
	}
	if len(s.Exam.Questions) == 0 {
		return post, false
	}
	question := s.Exam.Questions[0]
	text := fmt.Sprintf("%s\n\nUnless you answer, it is assumed: %s", question.Text, question.Assumed)
	post = systemPost(fmt.Sprintf("Notice %s from the examiner: %s", protocol.NoticeID(s.Seq+1), text))
	post.Notice = &protocol.Notice{From: protocol.Examiner, Text: text, Assumed: question.Assumed}
	post.Options = question.Options
	return post, true
}

// noteTold crosses off what a post tells of the exam.
func (s *State) noteTold(post protocol.Post) {
	switch {
	case post.Criteria:
		s.Exam.Untold = false
	case post.Notice != nil && post.Notice.Assumed != "" && len(s.Exam.Questions) > 0:
		s.Exam.Questions = s.Exam.Questions[1:]
	}
}
