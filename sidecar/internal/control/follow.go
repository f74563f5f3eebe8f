package control

import (
	"context"
	"fmt"
	"io/fs"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
)

// pageSize bounds how many records a follower holds at once.
const pageSize = 200

// Posts returns up to limit posts past after.
func (r *Run) Posts(after int64, limit int) ([]protocol.Post, error) {
	return ledger.Posts(r.Run, after, limit)
}

// LastPost is the seq of the newest post, or zero.
func (r *Run) LastPost() (int64, error) { return journal.LastSeq(r.ThreadPath()) }

// Events returns up to limit of the events past after that rotation has kept.
// Only an empty page means that there are no more.
func (r *Run) Events(after int64, limit int) ([]protocol.Event, error) {
	events, err := r.unbrokenEvents(after, limit)
	if err == nil && len(events) > 0 && events[0].Seq != after+1 {
		// The feed may have rotated between being listed and being read.
		return r.unbrokenEvents(after, limit)
	}
	return events, err
}

func (r *Run) unbrokenEvents(after int64, limit int) (events []protocol.Event, err error) {
	err = journal.ReadEvents(r.FeedPath(), after, func(event protocol.Event) bool {
		if len(events) >= limit || len(events) > 0 && event.Seq != events[len(events)-1].Seq+1 {
			return false
		}
		events = append(events, event)
		return true
	})
	return events, err
}

// LastEvent is the seq of the newest event, or zero.
func (r *Run) LastEvent() (int64, error) { return journal.LastEventSeq(r.FeedPath()) }

// Watch signals whenever the run or its inbox may have changed, until ctx ends.
// Call it before the first read, so that nothing falls between the two.
func (r *Run) Watch(ctx context.Context) (<-chan struct{}, error) {
	if err := journal.MkdirAll(r.InboxDir()); err != nil {
		return nil, err
	}
	changed, err := journal.Watch(ctx, r.Dir, r.InboxDir())
	if err != nil {
		return nil, fmt.Errorf("watch %s: %w", r.Dir, err)
	}
	return changed, nil
}

// FollowPosts calls each with every post past after, now and as they come, until
// ctx ends or each fails. After new-run it goes on with the next run's first.
func (r *Run) FollowPosts(ctx context.Context, after int64, each func(protocol.Post) error) error {
	return r.follow(ctx, after, func(after int64) (int64, error) { return r.EachPost(after, each) })
}

// FollowEvents is FollowPosts for the feed.
func (r *Run) FollowEvents(ctx context.Context, after int64, each func(protocol.Event) error) error {
	return r.follow(ctx, after, func(after int64) (int64, error) { return r.EachEvent(after, each) })
}

// EachPost calls each with every post past after, and returns where to go on from.
func (r *Run) EachPost(after int64, each func(protocol.Post) error) (int64, error) {
	return drain(after, r.Posts, func(post protocol.Post) (int64, error) { return post.Seq, each(post) })
}

// EachEvent is EachPost for the feed.
func (r *Run) EachEvent(after int64, each func(protocol.Event) error) (int64, error) {
	return drain(after, r.Events, func(event protocol.Event) (int64, error) { return event.Seq, each(event) })
}

func drain[T any](after int64, page func(int64, int) ([]T, error), each func(T) (int64, error)) (int64, error) {
	for {
		// What comes before a damaged line is still delivered.
		records, readErr := page(after, pageSize)
		for _, record := range records {
			var err error
			if after, err = each(record); err != nil {
				return after, err
			}
		}
		if readErr != nil || len(records) == 0 {
			return after, readErr
		}
	}
}

func (r *Run) follow(ctx context.Context, after int64, catchUp func(int64) (int64, error)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed, err := r.Watch(ctx)
	if err != nil {
		return err
	}
	var thread fs.FileInfo
	for {
		// Seqs start again in a new run, which is known by its thread being another file.
		now := r.threadFile()
		if thread != nil && !os.SameFile(thread, now) {
			after = 0
		}
		thread = now
		if after, err = catchUp(after); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		}
	}
}

// threadFile is nil if there is no thread. It opens the file because Windows
// otherwise looks up its identity only when compared, by path.
func (r *Run) threadFile() fs.FileInfo {
	file, err := os.Open(r.ThreadPath())
	if err != nil {
		return nil
	}
	defer file.Close()
	info, _ := file.Stat()
	return info
}
