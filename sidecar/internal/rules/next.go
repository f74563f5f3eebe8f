package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// maxSilentTurns is how many turns in a row one participant may end with no post.
const maxSilentTurns = 3

// Step is what the run must do next: a Speak, RunChecks, AwaitExam, RunProofs, RunAudit, Announce,
// Sleep or Stop; or, once capacity is counted, a HandOff or an Accept.
type Step interface{ step() }

// RunChecks runs the user's checks for the done at Claim, or as the run begins if that is zero.
type RunChecks struct{ Claim int64 }

// RunProofs runs every proof on the files of the open claim.
type RunProofs struct{}

// RunAudit audits the open claim with Auditor's provider settings.
type RunAudit struct{ Auditor protocol.Participant }

// Announce appends a post by the system.
type Announce struct{ Post protocol.Post }

// Sleep holds the run in a status until Until, or until the user says something.
type Sleep protocol.StatusChange

// Stop ends the daemon in a status.
type Stop protocol.StatusChange

func (Speak) step()     {}
func (RunChecks) step() {}
func (AwaitExam) step() {}
func (RunProofs) step() {}
func (RunAudit) step()  {}
func (HandOff) step()   {}
func (Accept) step()    {}
func (Announce) step()  {}
func (Sleep) step()     {}
func (Stop) step()      {}

// Next is the step to take between turns.
func (s *State) Next(team protocol.Team, policy Policy, now time.Time) Step {
	if s.Restoring != nil {
		return HalfRestored(*s.Restoring)
	}
	if s.Gate != nil {
		if verdict, decided := s.automaticVerdict(policy); decided {
			return Announce{s.verdictPost(verdict)}
		}
	}
	if s.Unasked > team.Config.MaxTalkTurns {
		return pause(protocol.CauseTalk, "The team posted %s that your settings answered, with no credited work between them (maxTalkTurns); `autodev thread` shows them.",
			words.Count(s.Unasked, "gate"))
	}
	if s.Pull.Rounds > MaxRounds {
		return pause(protocol.CauseRounds, "The pull request has come back %d times, and has again; starting the run grants as many more.", MaxRounds)
	}
	if s.Checks == nil && len(s.Tail) == 0 && len(team.Config.Checks) > 0 {
		return RunChecks{}
	}
	if s.Checks != nil && s.Checks.Refusal != "" && !s.ToldOfRefusal {
		return pause(protocol.CauseSandbox, "%s. A start goes on, with or without it.", strings.TrimSuffix(s.Checks.Refusal, "."))
	}
	if _, owed := s.summoned(team); !owed {
		if step := s.pending(team, now); step != nil {
			return step
		}
	}
	speak := s.Schedule(team)
	if name := speak.Participant.Name; s.Members[name].Silent >= maxSilentTurns {
		return pause(protocol.CauseSilence, "%s ended %d turns in a row without a post; `autodev feed` shows what it did.", name, maxSilentTurns)
	}
	return s.withinMaxTurns(team.Config, speak)
}

// pending is the step that the last move calls for, or nil if it calls for a turn.
func (s *State) pending(team protocol.Team, now time.Time) Step {
	switch {
	case s.Gate != nil:
		return Stop{
			Status: protocol.Gated,
			Reason: fmt.Sprintf("%s asks for approval: %s", s.Gate.Asker(), words.Line(s.Gate.Action)),
			Next:   "autodev approve " + s.Gate.ID(),
		}
	case s.Question != nil:
		return Stop{
			Status: protocol.AwaitingUser,
			Reason: fmt.Sprintf("%s asks you: %s", s.Question.From, words.Line(s.Question.Text)),
			Next:   `autodev send "your answer"`,
		}
	case s.Claim != nil:
		return s.judgeClaim(team)
	case s.Rejections >= team.Config.MaxAcceptChecks:
		return s.rejectedTooOften()
	case s.stalled(team):
		return pause(protocol.CauseTalk, "The team took %s without credited work (maxTalkTurns).", words.Count(s.Talk, "turn"))
	case s.Waits > 0:
		return s.wait(team.Config, now)
	}
	return nil
}

// stalled reports whether the last chance went by with no writer left to use it.
func (s *State) stalled(team protocol.Team) bool {
	if !s.LastChance(team.Config) {
		return false
	}
	// A writer whose every post was refused has had its turn too.
	if slices.ContainsFunc(team.Participants, func(p protocol.Participant) bool { return p.Writes && s.Members[p.Name].Silent > 0 }) {
		return true
	}
	last := s.lastMove()
	author, _ := team.Participant(last.From)
	return last.LastChance && (author.Writes || !slices.ContainsFunc(team.Participants, writes))
}

// withinMaxTurns lets a step that starts an agent through, if the budget allows one more.
func (s *State) withinMaxTurns(config protocol.Config, step Step) Step {
	if s.Launches >= config.MaxTurns {
		return pause(protocol.CauseTurns, "The run has used its %s (maxTurns); starting it grants as many again.", words.Count(config.MaxTurns, "turn"))
	}
	return step
}

// PauseFor is the pause that follows a provider's failure.
func PauseFor(name string, failure error) Stop {
	return pause(protocol.CauseProvider, "%s could not take its turn: %v", name, failure)
}

func pause(cause protocol.Cause, format string, args ...any) Stop {
	return Stop{Status: protocol.Paused, Cause: cause, Reason: fmt.Sprintf(format, args...), Next: "autodev start"}
}

// wait is the step after a wait, or nil once its delay has passed. The last
// delay is cut short at maxWaitMin, so the author gets a final look before
// the run pauses.
func (s *State) wait(config protocol.Config, now time.Time) Step {
	left, delay := config.MaxWaitMin*60, min(config.WaitBaseSec, config.WaitMaxSec)
	for range s.Waits - 1 {
		left -= delay
		delay = min(2*delay, config.WaitMaxSec)
	}
	last := s.lastMove()
	if left <= 0 {
		return pause(protocol.CauseWait, "%s has waited %g min in all (maxWaitMin).", last.From, config.MaxWaitMin)
	}
	until := protocol.At(last.TS.Add(time.Duration(min(delay, left) * float64(time.Second))))
	if !now.Before(until.Time) {
		return nil
	}
	return Sleep{
		Status: protocol.Waiting,
		Reason: fmt.Sprintf("%s is waiting, and will look again.", last.From),
		Until:  until,
	}
}
