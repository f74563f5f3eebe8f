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
	lastEvent, eventsErr := c.logs.Feed().Last()
	view, viewErr := c.logs.view()
	lastPost, postsErr := c.logs.Thread().Last()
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
		update.Posts, postsErr = c.logs.Thread().take(&c.posts, lastPost)
		update.Events, eventsErr = c.logs.Feed().take(&c.events, lastEvent)
		c.Behind = len(update.Posts)+len(update.Events) > 0 && (*c.posts < lastPost || *c.events < lastEvent)
	}
	if err := cmp.Or(viewErr, errors.Join(postsErr, eventsErr)); err != nil {
		update.Error = err.Error()
	}
	return update
}

func isPast(place *int64, last int64) bool { return place != nil && *place > last }

// take reads one page past a place, and moves it.
func (l Log[T]) take(place **int64, last int64) ([]T, error) {
	after := max(last-defaultPage, 0)
	if *place != nil {
		after = **place
	}
	records, err := l.between(after, last+1, protocol.MaxPage)
	if len(records) > 0 {
		after, _ = l.measure(records[len(records)-1])
	}
	*place = &after
	return records, err
}

// threadFile is nil if there is no thread. It opens the file because Windows
// otherwise looks up its identity only when compared, by path.
func (l Logs) threadFile() fs.FileInfo {
	file, err := os.Open(l.ThreadPath())
	if err != nil {
		return nil
	}
	defer file.Close()
	info, _ := file.Stat()
	return info
}
