package rules

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Claim is a done on its way through the checks, the proofs and the audit.
type Claim struct {
	Seq  int64  `json:"seq"`
	From string `json:"from"`
	// Checked means that State.Checks judged this claim, and no file has changed since.
	Checked bool `json:"checked,omitzero"`
	// Proved is the tree on which the proofs were run, if it is still that of the files.
	Proved   string `json:"proved,omitzero"`
	Accepted bool   `json:"accepted,omitzero"`
	// Verdict is the audit's, once it has accepted.
	Verdict protocol.Review `json:"verdict,omitzero"`
	// Waived names the criteria that the user has let go unproved.
	Waived []string `json:"waived,omitzero"`
}

// dropVerdict has the work audited again.
func (c *Claim) dropVerdict() { c.Accepted, c.Verdict, c.Waived = false, protocol.Review{}, nil }

// filesChanged has the checks and the proofs run again.
func (c *Claim) filesChanged() { c.Checked, c.Proved = false, "" }

// filesAre has other files judged afresh, if the verdict is bound to those that the audit was given.
func (c *Claim) filesAre(tree string) {
	if c.Verdict.Tree != "" && tree != "" && tree != c.Verdict.Tree {
		c.dropVerdict()
	}
}

func (s *State) applyChecks(run protocol.ChecksRun) {
	s.Checks = &run
	if run.Claim == 0 {
		s.OpeningChecks = &run
		if run.Question != "" { // This is the one notice that is no post, as the team has no use for it.
			s.Notices = append(s.Notices, Notice{From: protocol.System, Text: run.Question})
		}
	} else if run.Passed() {
		s.Edits.pass(run.Tree)
		s.Notices = slices.DeleteFunc(s.Notices, func(n Notice) bool { return n.From == protocol.System && !n.Pinned }) // Nothing is left to ask.
	}
	if s.Claim != nil && s.Claim.Seq == run.Claim {
		s.Claim.Checked = true
		s.Claim.filesAre(run.Tree)
	}
}

func (s *State) applyReview(post protocol.Post) {
	if s.Turn != nil {
		s.Turn.Posted = true
	}
	switch {
	case post.Review.Claim == 0: // that of a merge
		s.settleCriteria(*post.Review)
	case s.Claim == nil || s.Claim.Seq != post.Review.Claim:
	case post.Review.Accepted:
		s.Claim.Accepted, s.Claim.Verdict = true, *post.Review
		s.Claim.Checked = s.Claim.Checked && s.Checks.Tree == post.Snapshot.Tree
		if s.Claim.Proved != post.Snapshot.Tree {
			s.Claim.Proved = ""
		}
		if s.Claim.filesAre(post.Snapshot.Tree); !s.Claim.Accepted {
			s.Rejections, s.Rejection = s.Rejections+1, *post.Review // or files that keep changing would be audited for ever
		}
		s.settleCriteria(*post.Review)
	default:
		s.settleCriteria(*post.Review)
		s.Rejections++
		s.Rejection = *post.Review
		if post.Review.Silent == "" {
			s.Claim = nil
		}
	}
}

// ChecksDigest identifies a list of checks.
func ChecksDigest(checks []protocol.Check) string {
	data, _ := json.Marshal(checks) // they were read from JSON
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// Checked reports whether State.Checks is what these checks make of the open claim.
func (s *State) Checked(checks []protocol.Check) bool {
	return s.Claim.Checked && s.Checks.Digest == ChecksDigest(checks)
}

// judgeClaim is the next step for a done: checks, proofs, the audit, then the end.
func (s *State) judgeClaim(team protocol.Team) Step {
	hasChecks := len(team.Config.Checks) > 0 || team.Hook() != nil
	switch {
	case hasChecks && !s.Checked(team.Config.Checks):
		return RunChecks{Claim: s.Claim.Seq}
	case hasChecks && !s.Checks.Passed():
		return Announce{s.FailedChecksPost(s.Checks.Results...)}
	case s.Claim.Proved == "" && s.anyProof(Counts):
		return RunProofs{}
	case s.Disproved():
		return Announce{s.FailedProofsPost(s.Claim.Seq)}
	case s.Claim.Accepted && !s.anyProof(Fails) && len(s.unjustified(s.Claim.Verdict)) == 0:
		return s.complete()
	case s.Rejections >= team.Config.MaxAcceptChecks:
		return s.rejectedTooOften()
	default:
		return s.withinMaxTurns(team.Config, RunAudit{Auditor: Auditor(team, s.Claim.From)})
	}
}

// complete ends a run whose work is accepted. Only the user can let a criterion go unproved.
func (s *State) complete() Step {
	unproved := Unproved(s.Criteria)
	if slices.ContainsFunc(unproved, func(id string) bool { return !slices.Contains(s.Claim.Waived, id) }) {
		return Announce{s.unprovedPost(unproved)}
	}
	if len(s.Criteria) == 0 {
		return Stop{Status: protocol.Completed, Reason: "The audit accepted the work."}
	}
	return Stop{Status: protocol.Completed, Reason: Outcome(s.Criteria) + "."}
}

// rejectedTooOften is the pause at maxAcceptChecks. It points at the last obstacle.
func (s *State) rejectedTooOften() Stop {
	last := "the audit rejected it, and `autodev thread` shows why"
	switch review := s.Rejection; {
	case len(review.Failed) > 0:
		last = fmt.Sprintf("%s failed (%s), and a check that is wrong can be changed in .autodev/config.json",
			words.Count(len(review.Failed), "check"), words.Line(strings.Join(review.Failed, ", ")))
	case len(review.Unmet) > 0:
		last = fmt.Sprintf("the proof of %s failed, and `autodev proofs` shows how", strings.Join(review.Unmet, ", "))
	case len(review.Unjustified) > 0:
		last = "the checks failed with the tests that the run began with, and the audit gave no reason for changing " + words.Line(strings.Join(review.Unjustified, ", "))
	case review.Accepted:
		last = "the files changed while the audit judged them"
	case review.Silent != "":
		last = fmt.Sprintf("the audit, run as %s, gave no verdict, and `autodev feed` shows what it did", review.Silent)
	}
	return pause(protocol.CauseAudit, "The work failed to be accepted %s (maxAcceptChecks); last, %s.", words.Count(s.Rejections, "time"), last)
}

// Failures names the checks that failed, and gives what their author needs to mend them.
func Failures(results []protocol.CheckResult) (names []string, evidence string) {
	var details []string
	for _, result := range results {
		if result.Passed {
			continue
		}
		names = append(names, result.Name)
		details = append(details, fmt.Sprintf("%s: %s. Full log: %s", result.Name, result.Problem, result.Log))
		if tail := strings.TrimSpace(result.Tail); tail != "" {
			details = append(details, words.Indent(tail))
		}
	}
	return names, strings.Join(details, "\n\n")
}

// FailedChecksPost sends back the work of the open claim.
func (s *State) FailedChecksPost(results ...protocol.CheckResult) protocol.Post {
	names, evidence := Failures(results)
	post := systemPost(fmt.Sprintf("Not done: %s failed (%s).\n\n%s", words.Count(len(names), "check"), strings.Join(names, ", "), evidence))
	post.Review = &protocol.Review{Claim: s.Claim.Seq, Failed: names}
	return post
}

// Auditor picks whose provider settings the audit of author's done uses: the
// configured one, else one on another provider, else one on another model.
func Auditor(team protocol.Team, author string) protocol.Participant {
	if configured, ok := team.Participant(team.Config.Auditor); ok {
		return configured
	}
	claimant, _ := team.Participant(author)
	distance := func(p protocol.Participant) int {
		switch {
		case p.Provider != claimant.Provider:
			return 3
		case p.Model != claimant.Model:
			return 2
		case p.Name != claimant.Name:
			return 1
		default:
			return 0
		}
	}
	return slices.MaxFunc(team.Participants, func(a, b protocol.Participant) int { return distance(a) - distance(b) })
}

// NewGoal is the post that tells the team of a goal with this digest.
func NewGoal(digest string) protocol.Post {
	post := systemPost("The user changed the goal. Read it again before you go on.")
	post.Goal = digest
	return post
}
