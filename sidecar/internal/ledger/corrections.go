package ledger

import (
	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// Corrections reads the user's corrections from the thread.
func Corrections(run runs.Run, at ...rules.Correction) (all []protocol.Correction, err error) {
	for _, c := range at {
		seqs := []int64{c.Seq}
		if c.About != 0 {
			seqs = append(seqs, c.About)
		}
		posts, err := PostsAt(run, seqs...)
		if err != nil {
			return nil, err
		}
		posts = append(posts, protocol.Post{}) // for one that answers nothing
		all = append(all, rules.CorrectionIn(posts[0], posts[1]))
	}
	return all, nil
}
