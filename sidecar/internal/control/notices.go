package control

import (
	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
)

// Notices lists the open notices and escalations. Each has its whole text, of which Status holds only the start.
func (r *Run) Notices() ([]protocol.Need, error) {
	view, err := r.Status()
	if err != nil {
		return nil, err
	}
	notices := []protocol.Need{}
	for _, need := range view.NeedsYou {
		if need.Kind == protocol.NeedNotice {
			posts, err := ledger.PostsAt(r.Run, need.Seq)
			if err != nil {
				return nil, err
			}
			need.Text = posts[0].Notice.Text
		} else if need.Class == "" {
			continue
		}
		notices = append(notices, need)
	}
	return notices, nil
}
