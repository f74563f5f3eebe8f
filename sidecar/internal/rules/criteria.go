package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// shownFailures bounds how many proofs' outputs one post quotes.
const shownFailures = 5

// CopyOfCriteria may be changed, and then stored.
func (s *State) CopyOfCriteria() []protocol.Criterion {
	list := slices.Clone(s.Criteria)
	for i := range list {
		list[i].Proofs = slices.Clone(list[i].Proofs)
	}
	return list
}

// WithoutProofs is what anyone may be shown of the criteria. It is never nil.
func WithoutProofs(criteria []protocol.Criterion) []protocol.Criterion {
	list := []protocol.Criterion{}
	for _, c := range criteria {
		c.Proofs = nil
		list = append(list, c)
	}
	return list
}

// FindCriterion looks one up by its id, in any letter case. It is nil if there is none.
func FindCriterion(list []protocol.Criterion, id string) *protocol.Criterion {
	for i := range list {
		if strings.EqualFold(list[i].ID, strings.TrimSpace(id)) {
			return &list[i]
		}
	}
	return nil
}

// Counts reports whether a proof has not been withdrawn.
func Counts(p protocol.ProofRecord) bool { return p.Withdrawn == "" }

// Fails reports whether a proof stands in the way of the latest done.
func Fails(p protocol.ProofRecord) bool {
	return Counts(p) && p.Result != nil && !p.Result.Passed && !p.Refused
}

// Mendable reports whether the audit may replace or withdraw a proof: one that it has
// just added and got wrong, one that has failed twice, or one that the sandbox refused.
func Mendable(p protocol.ProofRecord) bool {
	return Counts(p) && p.Refused || Fails(p) && p.Failures != 1
}

func (s *State) anyProof(is func(protocol.ProofRecord) bool) bool {
	return slices.ContainsFunc(s.Criteria, func(c protocol.Criterion) bool { return slices.ContainsFunc(c.Proofs, is) })
}

// Disproved reports whether the proofs send the work back by themselves, with no judge asked.
// One that has failed again may itself be wrong.
func (s *State) Disproved() bool {
	return s.anyProof(Fails) && !s.anyProof(func(p protocol.ProofRecord) bool { return Fails(p) && p.Failures > 1 })
}

func (s *State) applyCriteria(change protocol.Criteria) {
	s.Criteria, s.Exam.Instructions = change.List, cmp.Or(change.Instructions, s.Exam.Instructions)
	var verdict protocol.Review
	if s.Claim != nil {
		s.Claim.filesAre(change.Proved)
		verdict, s.Claim.Proved = s.Claim.Verdict, cmp.Or(change.Proved, s.Claim.Proved)
	}
	s.settleCriteria(verdict)
}

// reopenCriteria forgets what an earlier done showed.
func (s *State) reopenCriteria() {
	s.Criteria = s.CopyOfCriteria()
	for _, c := range s.Criteria {
		for i := range c.Proofs {
			c.Proofs[i].Result, c.Proofs[i].Refused = nil, false
		}
	}
	s.settleCriteria(protocol.Review{})
}

func (s *State) settleCriteria(verdict protocol.Review) {
	s.Criteria = slices.Clone(s.Criteria)
	for i, c := range s.Criteria {
		var word *protocol.Judgement
		c.Why = ""
		if at := slices.IndexFunc(verdict.Criteria, func(j protocol.Judgement) bool { return j.ID == c.ID }); at >= 0 {
			word, c.Why = &verdict.Criteria[at], verdict.Criteria[at].Why
		}
		c.State = stateOf(c, word, verdict.Accepted)
		if at := slices.IndexFunc(c.Proofs, Mendable); c.State == protocol.CriterionUnproved && c.Why == "" && at >= 0 {
			c.Why = "Its proof " + c.Proofs[at].Result.Problem
		}
		s.Criteria[i] = c
	}
}

// stateOf weighs a criterion's proofs and the audit's word on it, which is nil if it gave none.
func stateOf(c protocol.Criterion, word *protocol.Judgement, accepted bool) protocol.CriterionState {
	proofs := slices.DeleteFunc(slices.Clone(c.Proofs), func(p protocol.ProofRecord) bool { return !Counts(p) })
	allPassed := !slices.ContainsFunc(proofs, func(p protocol.ProofRecord) bool { return p.Result == nil || !p.Result.Passed })
	decided := word != nil && word.Met != nil
	switch {
	case slices.ContainsFunc(proofs, Fails), decided && !*word.Met:
		return protocol.CriterionFailed
	case len(proofs) > 0 && allPassed:
		return protocol.CriterionProved
	case decided:
		return protocol.CriterionJudged
	case word != nil, slices.ContainsFunc(proofs, func(p protocol.ProofRecord) bool { return p.Refused }):
		return protocol.CriterionUnproved
	case accepted && len(proofs) == 0:
		return protocol.CriterionJudged
	}
	return protocol.CriterionOpen
}

// Tally counts the criteria by state, as in "5 proved, 1 judged". It is empty if there are none.
func Tally(criteria []protocol.Criterion) string {
	var counts []string
	for _, state := range []protocol.CriterionState{
		protocol.CriterionProved, protocol.CriterionJudged, protocol.CriterionUnproved, protocol.CriterionFailed, protocol.CriterionOpen,
	} {
		if n := len(idsIn(criteria, state)); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", state))
		}
	}
	return strings.Join(counts, ", ")
}

// Outcome is what is said of a run that has completed with these criteria.
func Outcome(criteria []protocol.Criterion) string { return "Completed: " + Tally(criteria) }

// Unproved names the criteria that only the user can let go.
func Unproved(criteria []protocol.Criterion) []string {
	return idsIn(criteria, protocol.CriterionUnproved)
}

func idsIn(criteria []protocol.Criterion, state protocol.CriterionState) (ids []string) {
	for _, c := range criteria {
		if c.State == state {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// failedProofs names the criteria whose proofs fail, and gives the end of each output.
func (s *State) failedProofs() (ids []string, evidence string) {
	var details []string
	for _, c := range s.Criteria {
		at := slices.IndexFunc(c.Proofs, Fails)
		if at < 0 {
			continue
		}
		result := c.Proofs[at].Result
		ids = append(ids, c.ID)
		details = append(details, fmt.Sprintf("%s: %s\n\nIts proof %s.", c.ID, c.Text, result.Problem))
		if tail := strings.TrimSpace(result.Tail); tail != "" && len(ids) <= shownFailures {
			details = append(details, words.Indent(tail))
		}
	}
	return ids, strings.Join(details, "\n\n")
}

// FailedProofsPost sends back the work of a claim, or with none, a task that is being merged.
func (s *State) FailedProofsPost(claim int64) protocol.Post {
	ids, evidence := s.failedProofs()
	judge := protocol.RoleAudit
	if claim == 0 {
		judge = protocol.RoleReview
	}
	post := systemPost(fmt.Sprintf("Not done: the proof of %s failed.\n\n%s\n\n"+
		"Proofs are withheld, so work from the criterion. If you are sure that it is met, say why and post done again: the %s then looks at the proof.",
		strings.Join(ids, ", "), evidence, judge))
	post.Review = &protocol.Review{Claim: claim, Unmet: ids}
	return post
}

// WhyUnproved lists the criteria that could be neither run nor judged, each with the cause.
func WhyUnproved(criteria []protocol.Criterion) (text string) {
	for _, id := range Unproved(criteria) {
		c := FindCriterion(criteria, id)
		text += fmt.Sprintf("\n- %s: %s\n  %s", c.ID, c.Text, words.Flat(c.Why))
	}
	return text
}

// unprovedPost asks the user whether the work may complete as it is.
func (s *State) unprovedPost(ids []string) protocol.Post {
	text := "The audit accepts the rest, but this could be neither run nor judged here:\n" + WhyUnproved(s.Criteria)
	post := systemPost(text + "\n\nApprove to complete the run as it is. Deny, with what the team should do, to send it back.")
	post.Kind, post.Unproved = protocol.Gate, ids
	post.Action = fmt.Sprintf("accept the work with %s unproved", strings.Join(ids, ", "))
	return post
}
