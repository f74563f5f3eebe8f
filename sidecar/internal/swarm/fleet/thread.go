package fleet

import (
	"cmp"
	"context"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
)

// sharedThread is how far a thread is on the board.
type sharedThread struct {
	mu sync.Mutex
	// records counts every machine's, and seq is the last post of this machine's.
	records, seq int64
}

// ShareThread puts a thread's new posts on the board, for the user to read on any machine. It only warns of a failure.
func (f *Fleet) ShareThread(ctx context.Context, address string, folder runs.Run) {
	if !f.Shared {
		return
	}
	known, _ := f.threads.LoadOrStore(address, new(sharedThread))
	t, log := known.(*sharedThread), f.place.Thread(address)
	t.mu.Lock()
	defer t.mu.Unlock()
	var err error
	readErr := journal.ReadAfter(folder.ThreadPath(), t.seq, func(post protocol.Post) bool {
		for err == nil && t.seq < post.Seq {
			// The user's own posts are masked too, as no agent reads them from there.
			err = t.add(ctx, log, place.SharedPost{Host: f.Name, Post: ledger.MaskPost(f.Secrets, post)})
		}
		return err == nil
	})
	f.warnOf(ctx, cmp.Or(err, readErr))
}

// add stores a post, or else catches up with what the board has in its place.
func (t *sharedThread) add(ctx context.Context, log board.Log[place.SharedPost], own place.SharedPost) error {
	stored, err := log.Append(ctx, t.records+1, own)
	if stored {
		t.records, t.seq = t.records+1, own.Post.Seq
	}
	if stored || err != nil {
		return err
	}
	return log.After(ctx, t.records, func(n int64, other place.SharedPost) error {
		if t.records = n; other.Host == own.Host {
			t.seq = other.Post.Seq
		}
		return nil
	})
}
