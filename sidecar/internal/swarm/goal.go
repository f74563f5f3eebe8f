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
		correction := found[0]
		l.Secrets.MaskAll(&correction.About, &correction.Text) // other machines may read the board
		l.Act(protocol.Act{From: protocol.User, Key: l.Key(protocol.Lead, "correction", at.Seq), Correction: &correction})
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
