package rules

import (
	"errors"
	"fmt"
	"strings"

	"autodev/shared/protocol"
)

// Claim is a done on its way through the checks and the audit.
type Claim struct {
	Seq  int64  `json:"seq"`
	From string `json:"from"`
	// Checked means that State.Checks judged this claim.
	Checked  bool `json:"checked,omitzero"`
	Accepted bool `json:"accepted,omitzero"`
}

func (s *State) applyChecks(run protocol.ChecksRun) {
	s.Checks = &run
	if s.Claim != nil && s.Claim.Seq == run.Claim {
		s.Claim.Checked = true
	}
}

func (s *State) applyReview(post protocol.Post) {
	if s.Turn != nil {
		s.Turn.Posted = true
	}
	switch {
	case s.Claim == nil || s.Claim.Seq != post.Review.Claim:
	case post.Review.Accepted:
		s.Claim.Accepted = true
	default:
		s.Claim = nil
		s.Rejections++
	}
}

// judgeClaim is the next step for a done: checks, then the audit, then the end.
func (s *State) judgeClaim(team protocol.Team) Step {
	hasChecks := len(team.Config.Checks) > 0
	switch {
	case s.Claim.Accepted:
		return Stop{Status: protocol.Completed, Reason: "The audit accepted the work."}
	case hasChecks && !s.Claim.Checked:
		return RunChecks{Claim: s.Claim.Seq}
	case hasChecks && !s.Checks.Passed():
		return Announce{s.failedChecksPost()}
	default:
		return s.launch(team.Config, RunAudit{Auditor: Auditor(team, s.Claim.From)})
	}
}

func (s *State) failedChecksPost() protocol.Post {
	var names, details []string
	for _, result := range s.Checks.Results {
		if result.Passed {
			continue
		}
		names = append(names, result.Name)
		details = append(details, fmt.Sprintf("%s: %s. Full log: %s", result.Name, result.Problem, result.Log))
		if tail := strings.TrimSpace(result.Tail); tail != "" {
			// An indented block stays code whatever the output holds.
			details = append(details, "    "+strings.ReplaceAll(tail, "\n", "\n    "))
		}
	}
	post := systemPost(fmt.Sprintf("Not done: %s failed (%s).\n\n%s",
		plural(len(names), "check"), strings.Join(names, ", "), strings.Join(details, "\n\n")))
	post.Review = &protocol.Review{Claim: s.Claim.Seq}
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
	best := team.Participants[0]
	for _, p := range team.Participants {
		if distance(p) > distance(best) {
			best = p
		}
	}
	return best
}

// AdmitVerdict turns the open audit's verdict into a post, or says why not.
func (s *State) AdmitVerdict(accept bool, text string) (protocol.Post, error) {
	if err := errors.Join(s.inTurnAs(protocol.RoleAudit), CheckText(text)); err != nil {
		return protocol.Post{}, err
	}
	return protocol.Post{
		From: protocol.Audit, Kind: protocol.Say, Text: text,
		Review: &protocol.Review{Claim: s.Claim.Seq, Accepted: accept},
	}, nil
}

// NoVerdict is the post that closes an audit which ended without a verdict.
func (s *State) NoVerdict() protocol.Post {
	post := systemPost("The audit ended without a verdict, so the work is not accepted. Post done again if the goal is met.")
	post.Review = &protocol.Review{Claim: s.Claim.Seq}
	return post
}

// NewGoal is the post that tells the team of a goal with this digest.
func NewGoal(digest string) protocol.Post {
	post := systemPost("The user changed the goal. Read it again before you go on.")
	post.Goal = digest
	return post
}
