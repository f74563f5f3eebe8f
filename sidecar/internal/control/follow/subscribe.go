package follow

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"autodev/shared/protocol"
)

// Subscribe calls each with what is new, now and whenever there is any, until
// ctx ends or each fails.
func (l Logs) Subscribe(ctx context.Context, from protocol.SubscribeParams, each func(protocol.Update) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes, err := l.Watch(ctx)
	if err != nil {
		return err
	}
	cursor := l.From(from)
	var view protocol.RunView
	var problem string
	for first := true; ; first = false {
		update := cursor.Read()
		update.Subscription, update.First = from.Subscription, first
		switch {
		case update.View == nil:
		case !update.Reset && reflect.DeepEqual(*update.View, view):
			update.View = nil
		default:
			view = *update.View
		}
		hasRecords := len(update.Posts)+len(update.Events) > 0
		if first || hasRecords || update.Reset || update.View != nil || update.Error != problem {
			if err := each(update); err != nil {
				return err
			}
		}
		if problem = update.Error; !cursor.Behind {
			err = changes.Next(ctx, view)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
}

// FollowPosts calls each with every post past after, now and as they come, until
// ctx ends or each fails. After new-run it goes on with the next run's.
func (l Logs) FollowPosts(ctx context.Context, after int64, each func(protocol.Post) error) error {
	last, err := l.LastPost()
	if err != nil {
		return err
	}
	posts := func(update protocol.Update) []protocol.Post { return update.Posts }
	return l.Subscribe(ctx, protocol.SubscribeParams{PostsAfter: new(min(after, last))}, only(posts, postSize, after, each))
}

// FollowEvents is FollowPosts for the feed.
func (l Logs) FollowEvents(ctx context.Context, after int64, each func(protocol.Event) error) error {
	last, err := l.LastEvent()
	if err != nil {
		return err
	}
	events := func(update protocol.Update) []protocol.Event { return update.Events }
	return l.Subscribe(ctx, protocol.SubscribeParams{EventsAfter: new(min(after, last))}, only(events, eventSize, after, each))
}

// only passes on one kind of record from each update, and ends at the first that has an error.
func only[T any](records func(protocol.Update) []T, measure measurer[T], after int64, each func(T) error) func(protocol.Update) error {
	return func(update protocol.Update) error {
		if update.Reset {
			after = 0
		}
		for _, record := range records(update) {
			if seq, _ := measure(record); seq > after {
				if err := each(record); err != nil {
					return err
				}
			}
		}
		if update.Error != "" {
			return errors.New(update.Error)
		}
		return nil
	}
}
