package rules

import "autodev/shared/protocol"

// Correction locates something that the user has said since giving the goal.
type Correction struct {
	Seq int64 `json:"seq"`
	// About is the question, notice or gate that it answers; zero if there is none.
	About int64 `json:"about,omitzero"`
}

// noteCorrection comes before the post closes what it answers. What was delivered
// from outside is its sender's to keep.
func (s *State) noteCorrection(post protocol.Post) {
	correction := Correction{Seq: post.Seq}
	switch {
	case post.Delivery != nil:
		return
	case post.From == protocol.User:
		if q := s.Question; q != nil && !post.LeavesQuestion && (post.To == "" || post.To == q.From) {
			correction.About = q.Seq
		}
	case post.Answer != nil && s.notice(post.Answer.Notice) != nil:
		correction.About = s.notice(post.Answer.Notice).Seq
	case post.Verdict != nil && post.Verdict.By == protocol.User && post.Verdict.Reason != "" && s.Gate != nil:
		correction.About = s.Gate.Seq
	case post.Goal != "" && len(s.Corrections) > 0:
	default:
		return
	}
	s.Corrections = appendKeeping(s.Corrections, correction, protocol.MaxCorrections)
	s.CorrectionTotal++
}

// CorrectionIn reads a correction from the two posts that locate it.
func CorrectionIn(post, about protocol.Post) protocol.Correction {
	switch {
	case post.Goal != "":
		return protocol.Correction{Kind: protocol.CorrectionNewGoal}
	case post.Verdict != nil:
		return Reasoned(*post.Verdict, about.Action)
	case post.Answer != nil && about.Notice == nil:
		return protocol.Correction{Kind: protocol.CorrectionAnswer, About: IsMendingAsked, Text: post.Answer.Text}
	case post.Answer != nil:
		return protocol.Correction{Kind: protocol.CorrectionAnswer, About: about.Notice.Text, Text: post.Answer.Text}
	case about.Seq != 0:
		return protocol.Correction{Kind: protocol.CorrectionAnswer, About: about.Text, Text: post.Text}
	}
	return protocol.Correction{Kind: protocol.CorrectionMessage, To: post.To, Text: post.Text}
}

// Reasoned is the reason that the user gave for a verdict on an action.
func Reasoned(verdict protocol.Verdict, action string) protocol.Correction {
	correction := protocol.Correction{Kind: protocol.CorrectionDenial, About: action, Text: verdict.Reason}
	if verdict.Approved {
		correction.Kind = protocol.CorrectionApproval
	}
	return correction
}
