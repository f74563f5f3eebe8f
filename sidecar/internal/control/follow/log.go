package follow

import (
	"context"
	"errors"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
)

// pageSize bounds how many records a follower holds at once.
const pageSize = 200

// Log is the thread or the feed: records that are numbered from 1.
type Log[T any] struct {
	// Last is the seq of the newest record, or zero.
	Last func() (int64, error)
	// Read returns up to limit records past after. Only an empty page means that there are no more.
	Read    func(after int64, limit int) ([]T, error)
	measure func(T) (seq int64, bytes int)
	// subscribe is Logs.Subscribe from a place in this log, and recordsOf this log's part of an update.
	subscribe func(ctx context.Context, after int64, each func(protocol.Update) error) error
	recordsOf func(protocol.Update) []T
}

// Thread is the log of posts.
func (l Logs) Thread() Log[protocol.Post] {
	return Log[protocol.Post]{
		Last:    func() (int64, error) { return journal.LastSeq(l.ThreadPath()) },
		Read:    func(after int64, limit int) ([]protocol.Post, error) { return ledger.Posts(l.Run, after, limit) },
		measure: func(post protocol.Post) (int64, int) { return post.Seq, len(post.Text) + len(post.Action) },
		subscribe: func(ctx context.Context, after int64, each func(protocol.Update) error) error {
			return l.Subscribe(ctx, protocol.SubscribeParams{PostsAfter: &after}, each)
		},
		recordsOf: func(update protocol.Update) []protocol.Post { return update.Posts },
	}
}

// Feed is the log of events, of which it has those that rotation has kept.
func (l Logs) Feed() Log[protocol.Event] {
	return Log[protocol.Event]{
		Last:    func() (int64, error) { return journal.LastEventSeq(l.FeedPath()) },
		Read:    l.events,
		measure: func(event protocol.Event) (int64, int) { return event.Seq, len(event.Text) },
		subscribe: func(ctx context.Context, after int64, each func(protocol.Update) error) error {
			return l.Subscribe(ctx, protocol.SubscribeParams{EventsAfter: &after}, each)
		},
		recordsOf: func(update protocol.Update) []protocol.Event { return update.Events },
	}
}

func (l Logs) events(after int64, limit int) ([]protocol.Event, error) {
	events, err := l.unbrokenEvents(after, limit)
	if err == nil && len(events) > 0 && events[0].Seq != after+1 {
		// The feed may have rotated between being listed and being read.
		return l.unbrokenEvents(after, limit)
	}
	return events, err
}

func (l Logs) unbrokenEvents(after int64, limit int) (events []protocol.Event, err error) {
	err = journal.ReadEvents(l.FeedPath(), after, func(event protocol.Event) bool {
		if len(events) >= limit || len(events) > 0 && event.Seq != events[len(events)-1].Seq+1 {
			return false
		}
		events = append(events, event)
		return true
	})
	return events, err
}

// Each calls each with every record past after, and returns where to go on from.
func (l Log[T]) Each(after int64, each func(T) error) (int64, error) {
	for {
		// What comes before a damaged line is still delivered.
		records, readErr := l.Read(after, pageSize)
		for _, record := range records {
			after, _ = l.measure(record)
			if err := each(record); err != nil {
				return after, err
			}
		}
		if readErr != nil || len(records) == 0 {
			return after, readErr
		}
	}
}

// Follow calls each with every record past after, now and as they come, until
// ctx ends or each fails. After new-run it goes on with the next run's.
func (l Log[T]) Follow(ctx context.Context, after int64, each func(T) error) error {
	last, err := l.Last()
	if err != nil {
		return err
	}
	return l.subscribe(ctx, min(after, last), func(update protocol.Update) error {
		if update.Reset {
			after = 0
		}
		for _, record := range l.recordsOf(update) {
			if seq, _ := l.measure(record); seq > after {
				if err := each(record); err != nil {
					return err
				}
			}
		}
		if update.Error != "" {
			return errors.New(update.Error)
		}
		return nil
	})
}
