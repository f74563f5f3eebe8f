package swarm

import (
	"reflect"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

// shareCorrections puts what the user has said on the run's thread in the log, for every lane and review.
func (l *lead) shareCorrections() error {
	for _, at := range l.ledger.State.Corrections {
		if at.Seq <= l.sharedUpTo {
			continue
		}
		found, err := ledger.Corrections(l.Run, at)
		if err != nil {
			return err
		}
		posts, err := ledger.PostsAt(l.Run, at.Seq)
		if err != nil {
			return err
		}
		correction, post := found[0], posts[0]
		l.Secrets.MaskAll(&correction.About, &correction.Text) // other machines may read the board
		isNew := l.Act(protocol.Act{From: protocol.User, Key: l.Key(protocol.Lead, "correction", at.Seq), Correction: &correction})
		if isNew && post.Now && post.To != l.speaker.Name { // It is the lanes that do what the user wants stopped.
			l.swarm.roster.endLanesTurns()
		}
		l.sharedUpTo = at.Seq
	}
	return nil
}

// shareCriteria puts the goal's criteria in the log, for every lane, review and later lead. The proofs stay here.
func (l *lead) shareCriteria() {
	own := rules.WithoutProofs(l.ledger.State.Criteria)
	if len(own) > 0 && l.leads() && !reflect.DeepEqual(own, l.Plan().Criteria) {
		l.do(protocol.Act{Criteria: own})
	}
}
