package fleet

import (
	"context"
	"sync"

	"autodev/shared/protocol"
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
	opened       bool
}

func (f *shared) ShareThread(ctx context.Context, address string, folder runs.Run) {
	f.warnOf(ctx, f.shareThread(ctx, address, folder))
}

func (f *shared) shareThread(ctx context.Context, address string, folder runs.Run) error {
	known, _ := f.threads.LoadOrStore(address, new(sharedThread))
	t, log := known.(*sharedThread), f.place.Thread(address)
	t.mu.Lock()
	defer t.mu.Unlock()
	catchUp := func() error {
		return log.After(ctx, t.records, func(n int64, stored place.SharedPost) error {
			if t.records = n; stored.Host == f.Name {
				t.seq = stored.Post.Seq
			}
			return nil
		})
	}
	var err error
	if !t.opened {
		err = catchUp()
		t.opened = err == nil
	}
	readErr := journal.ReadAfter(folder.ThreadPath(), t.seq, func(post protocol.Post) bool {
		post = ledger.MaskPost(f.Secrets, post) // the user's own too, which no agent reads from there
		for err == nil && t.seq < post.Seq {
			var stored bool
			if stored, err = log.Append(ctx, t.records+1, place.SharedPost{Host: f.Name, Post: post}); stored {
				t.records, t.seq = t.records+1, post.Seq
			} else if err == nil {
				err = catchUp()
			}
		}
		return err == nil
	})
	if err != nil {
		return err
	}
	return readErr
}
