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
		r.Criteria, r.Justified = slices.Clone(r.Criteria), slices.Clone(r.Justified)
		for i := range r.Criteria {
			known.MaskAll(&r.Criteria[i].Why)
		}
		for i := range r.Justified {
			known.MaskAll(&r.Justified[i].Why)
		}
	})
	return post
}

// maskCriteria leaves the proofs' outputs, which were masked as they were read.
func maskCriteria(known *secret.Known, criteria []protocol.Criterion) []protocol.Criterion {
	criteria = slices.Clone(criteria)
	for i := range criteria {
		c := &criteria[i]
		known.MaskAll(&c.Text, &c.Why)
		c.Proofs = slices.Clone(c.Proofs)
		for j := range c.Proofs {
			known.MaskAll(&c.Proofs[j].Run, &c.Proofs[j].Withdrawn)
		}
	}
	return criteria
}

// mayBeTyped is true of a post with the user's words, which agents must get as they were
// typed. A message from a swarm's board was masked as it went there, unless it is the user's.
func mayBeTyped(post protocol.Post) bool {
	return post.From == protocol.User || post.Answer != nil || post.Verdict != nil || post.Delivery != nil && post.Delivery.Number > 0
}

func maskEntry(known *secret.Known, entry protocol.Entry) protocol.Entry {
	secret.Edit(&entry.Status, func(s *protocol.StatusChange) { known.MaskAll(&s.Reason) })
	secret.Edit(&entry.Exam, func(exam *protocol.Exam) {
		exam.Criteria = maskCriteria(known, exam.Criteria)
		known.MaskAll(&exam.Problem)
		exam.Questions = slices.Clone(exam.Questions)
		for i := range exam.Questions {
			q := &exam.Questions[i]
			known.MaskAll(&q.Text, &q.Assumed)
			q.Options = known.MaskEach(q.Options)
		}
	})
	secret.Edit(&entry.Criteria, func(c *protocol.Criteria) { c.List = maskCriteria(known, c.List) })
	secret.Edit(&entry.Intervention, func(m *protocol.Mark) { known.MaskAll(&m.Text) })
	secret.Edit(&entry.Checks, func(run *protocol.ChecksRun) {
		run.Results = maskResults(known, run.Results)
		secret.Edit(&run.Yardstick, func(y *protocol.Yardstick) {
			y.Results, y.Files = maskResults(known, y.Results), slices.Clone(y.Files)
			for i, file := range y.Files {
				y.Files[i].Findings = nil
				for _, finding := range file.Findings {
					y.Files[i].Findings = append(y.Files[i].Findings, known.Mask(finding))
				}
			}
		})
	})
	return entry
}

func maskResults(known *secret.Known, results []protocol.CheckResult) []protocol.CheckResult {
	results = slices.Clone(results)
	for i := range results {
		known.MaskAll(&results[i].Problem, &results[i].Tail)
	}
	return results
}
