package rules

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Verdict is a judge's as it wrote it, and the arguments of its tool.
type Verdict struct {
	Accept    bool                     `json:"accept" jsonschema:"True only if all that you were asked to judge is done, but for criteria that can be neither run nor judged here."`
	Text      string                   `json:"text" jsonschema:"What you verified; or each gap, where it is, and what would close it."`
	Criteria  []protocol.Judgement     `json:"criteria,omitzero" jsonschema:"Your word on each criterion that no proof settles. Leave out met if it can be neither run nor judged here."`
	Justified []protocol.Justification `json:"justified,omitzero" jsonschema:"For each changed test, fixture or check setting that the goal calls for: its path, and why."`
}

// ErrCannotAccept is in each refusal of an accept that the evidence is against.
var ErrCannotAccept = errors.New("you cannot accept")

// AdmitVerdict turns the open audit's verdict into a post, or says why not.
// The caller adds the snapshot.
func (s *State) AdmitVerdict(verdict Verdict) (protocol.Post, error) {
	post, err := s.AdmitReview(verdict)
	if err != nil {
		return post, err
	}
	review := post.Review
	review.Claim = s.Claim.Seq
	for _, j := range verdict.Justified {
		if j.Path = path.Clean(strings.TrimSpace(j.Path)); strings.TrimSpace(j.Why) != "" && slices.Contains(s.yardstickPaths(), j.Path) {
			review.Justified = append(review.Justified, j)
		}
	}
	if unjustified := s.unjustified(*review); verdict.Accept && len(unjustified) > 0 {
		return post, fmt.Errorf("%w, as the checks fail with the tests that the run began with; give each of these under justified, "+
			"with why the goal calls for its change, or reject the work: %s", ErrCannotAccept, strings.Join(unjustified, ", "))
	}
	return post, nil
}

// AdmitReview is AdmitVerdict for a verdict that settles no claim of this run's.
func (s *State) AdmitReview(verdict Verdict) (protocol.Post, error) {
	if err := errors.Join(s.inTurnAs(protocol.RoleAudit), CheckText(verdict.Text)); err != nil {
		return protocol.Post{}, err
	}
	review := &protocol.Review{Accepted: verdict.Accept}
	for _, word := range verdict.Criteria {
		c := FindCriterion(s.Criteria, word.ID)
		switch {
		case len(s.Criteria) == 0:
			continue // a judge that numbers the goal's parts for itself has done no harm
		case c == nil:
			return protocol.Post{}, fmt.Errorf("no criterion that you judge has the id %q; leave it out", words.Line(word.ID))
		case verdict.Accept && word.Met != nil && !*word.Met:
			return protocol.Post{}, fmt.Errorf("%w while %s is unmet; reject the work, or leave out met if it can be neither run nor judged here", ErrCannotAccept, c.ID)
		}
		word.ID, word.Why = c.ID, words.Cut(word.Why, maxCriterionChars)
		review.Criteria = append(review.Criteria, word)
	}
	if failed, evidence := s.failedProofs(); len(failed) > 0 {
		if verdict.Accept {
			return protocol.Post{}, fmt.Errorf("%w while the proof of %s fails; reject the work, or if the proof is wrong, mend it with prove", ErrCannotAccept, strings.Join(failed, ", "))
		}
		verdict.Text += "\n\n" + evidence
	}
	return protocol.Post{From: protocol.Audit, Kind: protocol.Say, Text: verdict.Text, Review: review}, nil
}

func (s *State) yardstick() protocol.Yardstick {
	if s.Checks == nil || s.Checks.Yardstick == nil || s.Checks.Claim != s.Claim.Seq {
		return protocol.Yardstick{}
	}
	return *s.Checks.Yardstick
}

func (s *State) yardstickPaths() (paths []string) {
	for _, file := range s.yardstick().Files {
		paths = append(paths, file.Path)
	}
	return paths
}

// unjustified lists the changes to the yardstick that the checks need in order to pass, and for which a verdict gives no reason.
func (s *State) unjustified(verdict protocol.Review) []string {
	if failed, _ := Failures(s.yardstick().Results); len(failed) == 0 {
		return nil
	}
	return slices.DeleteFunc(s.yardstickPaths(), func(path string) bool {
		return slices.ContainsFunc(verdict.Justified, func(j protocol.Justification) bool { return j.Path == path })
	})
}

// NoVerdict is the post that closes an audit which ended without a verdict. The claim stays open, as
// the team has nothing to answer, unless the audit gave up after the evidence had overruled its accept.
func (s *State) NoVerdict(auditor string, overruled bool) protocol.Post {
	failed, evidence := Failures(s.yardstick().Results)
	switch {
	case overruled && s.anyProof(Fails):
		return s.FailedProofsPost(s.Claim.Seq)
	case overruled && len(failed) > 0:
		post := systemPost(fmt.Sprintf("Not done: the checks fail with the tests that the run began with, and the audit gave no reason for changing %s. "+
			"Make the work pass them as they were, or ask the user if they contradict the goal.\n\n%s", strings.Join(s.yardstickPaths(), ", "), evidence))
		post.Review = &protocol.Review{Claim: s.Claim.Seq, Unjustified: s.yardstickPaths()}
		return post
	}
	post := systemPost("The audit ended without a verdict, so the work is not accepted yet.")
	post.Review = &protocol.Review{Claim: s.Claim.Seq, Silent: auditor}
	return post
}
