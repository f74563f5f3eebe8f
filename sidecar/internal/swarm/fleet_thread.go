package swarm

import (
	"context"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/runs"
)

// sharedThread is how far a thread is on the board.
type sharedThread struct {
	mu sync.Mutex
	// records counts every machine's, and seq is the last post of this machine's.
	records, seq int64
	opened       bool
}

// shareThread puts a thread's new posts on the board, for the user to read on any machine. The feed stays here.
func (h *host) shareThread(ctx context.Context, address string, folder runs.Run) error {
	if h.fleet == nil {
		return nil
	}
	known, _ := h.fleet.threads.LoadOrStore(address, new(sharedThread))
	t, log := known.(*sharedThread), h.fleet.Thread(address)
	t.mu.Lock()
	defer t.mu.Unlock()
	catchUp := func() error {
		return log.After(ctx, t.records, func(n int64, shared place.SharedPost) error {
			if t.records = n; shared.Host == h.name {
				t.seq = shared.Post.Seq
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
		post = secrets(h.Env).fromPost(post)
		for err == nil && t.seq < post.Seq {
			var stored bool
			if stored, err = log.Append(ctx, t.records+1, place.SharedPost{Host: h.name, Post: post}); stored {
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
