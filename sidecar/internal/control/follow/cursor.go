package follow

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"autodev/shared/protocol"
)

// Cursor is how far a follower has read, and in which run. No post or event is skipped or repeated, short of a Reset.
type Cursor struct {
	logs     Logs
	viewOnly bool
	position
}

type position struct {
	// posts and events are nil until they have a place.
	posts, events *int64
	run           string
	thread        fs.FileInfo
	// Behind means that there is more to read already.
	Behind bool
}

// From returns a cursor at the place that a follower names.
func (l Logs) From(from protocol.SubscribeParams) *Cursor {
	return &Cursor{logs: l, viewOnly: from.ViewOnly, position: position{posts: from.PostsAfter, events: from.EventsAfter, run: from.Run}}
}

// Read returns the view and a page of what is past the cursor, and moves it.
func (c *Cursor) Read() protocol.Update {
	for before := c.position; ; c.position = before {
		update := c.read()
		// A new run that began meanwhile would have mixed its records in.
		if c.thread == nil || os.SameFile(c.thread, c.logs.threadFile()) {
			return update
		}
	}
}

func (c *Cursor) read() protocol.Update {
	update := protocol.Update{Posts: []protocol.Post{}, Events: []protocol.Event{}}
	thread := c.logs.threadFile()
	// In the reverse of the order that a daemon writes, so that no event tells of a post that is not read.
	lastEvent, eventsErr := c.logs.LastEvent()
	view, viewErr := c.logs.view()
	lastPost, postsErr := c.logs.LastPost()
	if viewErr == nil {
		// A post past the view would show beside its queued message. The write that made it signals again.
		update.View, lastPost = &view, min(lastPost, view.Seq)
	} else {
		view.Run = c.run
	}
	readable := postsErr == nil && eventsErr == nil
	update.Reset = c.thread != nil && !os.SameFile(c.thread, thread) || c.run != "" && c.run != view.Run ||
		readable && (isPast(c.posts, lastPost) || isPast(c.events, lastEvent))
	if update.Reset {
		c.position = position{}
	}
	c.thread, c.run, c.Behind = thread, view.Run, false
	if readable && !c.viewOnly {
		update.Posts, postsErr = take(&c.posts, lastPost, c.logs.Posts, postSize)
		update.Events, eventsErr = take(&c.events, lastEvent, c.logs.Events, eventSize)
		c.Behind = len(update.Posts)+len(update.Events) > 0 && (*c.posts < lastPost || *c.events < lastEvent)
	}
	if err := cmp.Or(viewErr, errors.Join(postsErr, eventsErr)); err != nil {
		update.Error = err.Error()
	}
	return update
}

func isPast(place *int64, last int64) bool { return place != nil && *place > last }

// take reads one page past a place, and moves it.
func take[T any](place **int64, last int64, read reader[T], measure measurer[T]) ([]T, error) {
	after := max(last-defaultPage, 0)
	if *place != nil {
		after = **place
	}
	records, err := between(after, last+1, protocol.MaxPage, read, measure)
	if len(records) > 0 {
		after, _ = measure(records[len(records)-1])
	}
	*place = &after
	return records, err
}
