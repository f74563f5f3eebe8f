package follow

import (
	"cmp"
	"context"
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
