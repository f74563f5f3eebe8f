package rules

import (
	"slices"

	"autodev/shared/protocol"
)

// Rule is why a participant has the turn. The feed names it.
type Rule string

// The scheduler's rules, in the order that they are tried.
const (
	RuleUserMessage   Rule = "user-message"
	RuleVerdict       Rule = "gate-verdict"
	RuleAnswer        Rule = "notice-answer"
	RuleLastChance    Rule = "last-chance"
	RuleThirdVoice    Rule = "third-voice"
	RuleKeptTurn      Rule = "kept-turn"
	RuleNoWorkToKeep  Rule = "self-handoff-without-work"
	RuleHandoff       Rule = "handoff"
	RuleAfterWait     Rule = "after-wait"
	RuleLongestSilent Rule = "longest-silent"
)

// Speak gives a participant the turn.
type Speak struct {
	Participant protocol.Participant
	Rule        Rule
	// Read is the post to read in full first; zero if there is none.
	Read int64
}

// Schedule picks who speaks next from a team of at least one.
func (s *State) Schedule(team protocol.Team) Speak {
	if summons, ok := s.summoned(team); ok {
		addressee, _ := team.Participant(summons.Name)
		return Speak{Participant: addressee, Rule: summons.Rule, Read: summons.Seq}
	}
	next, rule := s.afterMove(team, s.lastMove())
	return Speak{Participant: next, Rule: rule, Read: s.Topic}
}

// summoned is the first turn owed to someone who is still on the team.
func (s *State) summoned(team protocol.Team) (Summons, bool) {
	for _, summons := range s.Owed {
		if _, ok := team.Participant(summons.Name); ok {
			return summons, true
		}
	}
	return Summons{}, false
}

// afterMove picks who answers the last move when no turn is owed.
func (s *State) afterMove(team protocol.Team, last Move) (protocol.Participant, Rule) {
	author, authorStays := team.Participant(last.From)
	named, isNamed := team.Participant(last.Handoff)
	worked := last.Credit.Earned()

	if s.LastChance(team.Config) {
		if isNamed && named.Writes && last.Handoff != last.From {
			return named, RuleLastChance
		}
		if writer, ok := s.longestSilent(team, writes); ok && last.LastChance {
			return writer, RuleLastChance
		}
	}
	if a, b, ok := s.pingPong(); ok {
		if third, ok := s.longestSilent(team, except(a, b)); ok {
			return third, RuleThirdVoice
		}
	}
	switch {
	case isNamed && last.Handoff == last.From && worked:
		return author, RuleKeptTurn
	case isNamed && last.Handoff == last.From:
		return s.longestSilentOther(team, last.From), RuleNoWorkToKeep
	case isNamed:
		return named, RuleHandoff
	case last.Kind == protocol.Wait && authorStays:
		return author, RuleAfterWait
	case worked:
		anyone, _ := s.longestSilent(team, except())
		return anyone, RuleLongestSilent
	default:
		return s.longestSilentOther(team, last.From), RuleLongestSilent
	}
}

// pingPong reports whether the tail runs a, b, a, b with no credited work.
func (s *State) pingPong() (a, b string, ok bool) {
	if len(s.Tail) < tailLength || slices.ContainsFunc(s.Tail, func(m Move) bool { return m.Credit.Earned() }) {
		return "", "", false
	}
	a, b = s.Tail[0].From, s.Tail[1].From
	return a, b, a != b && s.Tail[2].From == a && s.Tail[3].From == b
}

// longestSilent relies on the team being sorted by name to break ties.
func (s *State) longestSilent(team protocol.Team, eligible func(protocol.Participant) bool) (best protocol.Participant, found bool) {
	for _, p := range team.Participants {
		if eligible(p) && (!found || s.Members[p.Name].Spoke < s.Members[best.Name].Spoke) {
			best, found = p, true
		}
	}
	return best, found
}

func (s *State) longestSilentOther(team protocol.Team, name string) protocol.Participant {
	if other, ok := s.longestSilent(team, except(name)); ok {
		return other
	}
	return team.Participants[0] // a team of one always speaks
}

func writes(p protocol.Participant) bool { return p.Writes }

func except(names ...string) func(protocol.Participant) bool {
	return func(p protocol.Participant) bool { return !slices.Contains(names, p.Name) }
}
