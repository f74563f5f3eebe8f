package ledger

import (
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// Posts returns up to limit posts past after. Seqs have no gaps, so the last
// n posts are those past State.Seq - n.
func Posts(run runs.Run, after int64, limit int) ([]protocol.Post, error) {
	if limit <= 0 {
		return nil, nil
	}
	var posts []protocol.Post
	err := journal.ReadAfter(run.ThreadPath(), after, func(post protocol.Post) bool {
		posts = append(posts, post)
		return len(posts) < limit
	})
	return posts, err
}

// PostsAt returns the posts with the given seqs.
func PostsAt(run runs.Run, seqs ...int64) ([]protocol.Post, error) {
	var posts []protocol.Post
	for _, seq := range seqs {
		found, err := Posts(run, seq-1, 1)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 || found[0].Seq != seq {
			return nil, fmt.Errorf("the thread has no post %d", seq)
		}
		posts = append(posts, found[0])
	}
	return posts, nil
}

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
