package ledger

import (
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/secret"
)

// MaskPost returns a post with no secret in its prose. An action is run word for
// word, so one that holds a secret is refused before it comes this far.
func MaskPost(known *secret.Known, post protocol.Post) protocol.Post {
	known.MaskAll(&post.Text)
	post.Options = known.MaskEach(post.Options)
	secret.Edit(&post.Notice, func(n *protocol.Notice) { known.MaskAll(&n.Text) })
	secret.Edit(&post.Answer, func(a *protocol.Answer) { known.MaskAll(&a.Text) })
	secret.Edit(&post.Verdict, func(v *protocol.Verdict) { known.MaskAll(&v.Reason) })
	secret.Edit(&post.Review, func(r *protocol.Review) {
		editEach(&r.Criteria, func(j *protocol.Judgement) { known.MaskAll(&j.Why) })
		editEach(&r.Justified, func(j *protocol.Justification) { known.MaskAll(&j.Why) })
	})
	return post
}

// mayBeTyped is true of a post with the user's words, which agents must get as they were
// typed. A message from a swarm's board was masked as it went there, unless it is the user's.
func mayBeTyped(post protocol.Post) bool {
	return post.From == protocol.User || post.Answer != nil || post.Verdict != nil || post.Delivery != nil && post.Delivery.Number > 0
}

func maskEntry(known *secret.Known, entry protocol.Entry) protocol.Entry {
	maskResult := func(r *protocol.CheckResult) { known.MaskAll(&r.Problem, &r.Tail) }
	maskCriterion := func(c *protocol.Criterion) { // The proofs' outputs were masked as they were read.
		known.MaskAll(&c.Text, &c.Why)
		editEach(&c.Proofs, func(p *protocol.ProofRecord) { known.MaskAll(&p.Run, &p.Withdrawn) })
	}
	secret.Edit(&entry.Status, func(s *protocol.StatusChange) { known.MaskAll(&s.Reason) })
	secret.Edit(&entry.Exam, func(exam *protocol.Exam) {
		known.MaskAll(&exam.Problem)
		editEach(&exam.Criteria, maskCriterion)
		editEach(&exam.Questions, func(q *protocol.Assumption) {
			known.MaskAll(&q.Text, &q.Assumed)
			q.Options = known.MaskEach(q.Options)
		})
	})
	secret.Edit(&entry.Criteria, func(c *protocol.Criteria) { editEach(&c.List, maskCriterion) })
	secret.Edit(&entry.Intervention, func(m *protocol.Mark) { known.MaskAll(&m.Text) })
	secret.Edit(&entry.Checks, func(run *protocol.ChecksRun) {
		known.MaskAll(&run.Question, &run.Refusal) // They quote the results' problems.
		editEach(&run.Results, maskResult)
		secret.Edit(&run.Yardstick, func(y *protocol.Yardstick) {
			editEach(&y.Results, maskResult)
			editEach(&y.Files, func(file *protocol.YardstickFile) { file.Findings = known.MaskEach(file.Findings) })
		})
	})
	return entry
}

// editEach is secret.Edit for each item of a list.
func editEach[T any](list *[]T, change func(*T)) {
	*list = slices.Clone(*list)
	for i := range *list {
		change(&(*list)[i])
	}
}
