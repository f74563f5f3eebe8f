package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
)

// updateSpacing gathers a flood of writes into fewer updates.
const updateSpacing = 4 * time.Millisecond

// Changes signals whenever anything that Status shows may have changed: the
// run's files, .autodev/, the accounts' readings, or the life of its processes.
type Changes struct {
	run    *Run
	files  <-chan struct{}
	exited chan struct{}
	// awaited holds the processes whose exit will be signalled.
	awaited []protocol.Process
	// reset is closed at resetAt, when time alone changes an account's capacity.
	reset     <-chan struct{}
	resetAt   time.Time
	dropReset context.CancelFunc
	// board signals for the swarm of boardRun.
	board       <-chan struct{}
	boardRun    string
	boardShared bool
	dropBoard   context.CancelFunc
}

// Changes starts watching, until ctx ends. It leaves nothing behind for a
// project that has never had a run.
func (r *Run) Changes(ctx context.Context) (*Changes, error) {
	// Otherwise the nearest folder to watch would be the user's whole home.
	if err := journal.MkdirAll(r.Project.Home()); err != nil {
		return nil, err
	}
	files, err := journal.Watch(ctx, append(r.Project.TeamDirs(), r.Dir, r.InboxDir(), r.machine().Dir())...)
	if err != nil {
		return nil, fmt.Errorf("watch %s for changes (on Linux, raise fs.inotify.max_user_instances or max_user_watches): %w", r.Project.Root, err)
	}
	return &Changes{run: r, files: files, exited: make(chan struct{}, 1), dropReset: func() {}, dropBoard: func() {}}, nil
}

// Next waits for a change after the caller has seen view. ctx must last as long as the watch.
func (c *Changes) Next(ctx context.Context, view protocol.RunView) error {
	// An act may have come between the view and the watch.
	if began, err := c.watchBoard(ctx, view); began || err != nil {
		return err
	}
	c.awaitExits(ctx, view)
	c.awaitReset(ctx, view)
	if err := sleep(ctx, updateSpacing); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case <-c.files:
	case <-c.exited:
	case <-c.board:
	case <-c.reset:
		c.reset, c.resetAt = nil, time.Time{}
	}
	return ctx.Err()
}

// awaitReset covers a limit's reset, which writes nothing.
func (c *Changes) awaitReset(ctx context.Context, view protocol.RunView) {
	var first time.Time
	for _, account := range view.Pool {
		if at := capacity.NextChange(account); !at.IsZero() && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	if first.Equal(c.resetAt) {
		return
	}
	c.dropReset()
	if c.reset, c.resetAt = nil, first; !first.IsZero() {
		ctx, c.dropReset = context.WithCancel(ctx)
		c.reset = alarm.At(ctx, first)
	}
}

// awaitExits covers the processes that a view depends on, which may die without writing anything.
func (c *Changes) awaitExits(ctx context.Context, view protocol.RunView) {
	var live []protocol.Process
	if view.Alive {
		daemon, _ := proc.Identify(view.PID) // one that has gone is the zero value
		live = append(live, daemon)
	}
	if !view.SuspendAt.IsZero() {
		live = append(live, ledger.ReadSupervisor(c.run.Run).Process)
	}
	for _, process := range live {
		if slices.Contains(c.awaited, process) {
			continue
		}
		go func() {
			if process.PID != 0 {
				if err := proc.Await(ctx, process); err != nil && ctx.Err() == nil {
					slog.Warn("cannot wait for a process to exit", "pid", process.PID, "error", err)
				}
			}
			select {
			case c.exited <- struct{}{}:
			default:
			}
		}()
	}
	c.awaited = live
}

// Subscribe calls each with what is new, now and whenever there is any, until
// ctx ends or each fails. No post or event is skipped or repeated, short of a Reset.
func (r *Run) Subscribe(ctx context.Context, from protocol.SubscribeParams, each func(protocol.Update) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes, err := r.Changes(ctx)
	if err != nil {
		return err
	}
	at := cursor{posts: from.PostsAfter, events: from.EventsAfter, run: from.Run}
	var view protocol.RunView
	var problem string
	for first := true; ; first = false {
		update := r.advance(&at, from.ViewOnly)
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
		if problem = update.Error; !hasRecords || !at.behind {
			err = changes.Next(ctx, view)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
}

// cursor is how far a subscriber has read, and in which run.
type cursor struct {
	// posts and events are nil until they have a place.
	posts, events *int64
	run           string
	thread        fs.FileInfo
	// behind means that there is more to read already.
	behind bool
}

// advance reads what is past the cursor, and moves it.
func (r *Run) advance(at *cursor, viewOnly bool) protocol.Update {
	for {
		next := *at
		update := r.read(&next, viewOnly)
		// A new run that began meanwhile would have mixed its records in.
		if next.thread == nil || os.SameFile(next.thread, r.threadFile()) {
			*at = next
			return update
		}
	}
}

func (r *Run) read(at *cursor, viewOnly bool) protocol.Update {
	update := protocol.Update{Posts: []protocol.Post{}, Events: []protocol.Event{}}
	thread := r.threadFile()
	view, viewErr := r.Status()
	lastPost, postsErr := r.LastPost()
	lastEvent, eventsErr := r.LastEvent()
	if viewErr == nil {
		// A post past the view would show beside its queued message. The write that made it signals again.
		update.View, lastPost = &view, min(lastPost, view.Seq)
	} else {
		view.Run = at.run
	}
	readable := postsErr == nil && eventsErr == nil
	update.Reset = at.thread != nil && !os.SameFile(at.thread, thread) || at.run != "" && at.run != view.Run ||
		readable && (isPast(at.posts, lastPost) || isPast(at.events, lastEvent))
	if update.Reset {
		*at = cursor{}
	}
	at.thread, at.run = thread, view.Run
	if readable && !viewOnly {
		update.Posts, postsErr = take(&at.posts, lastPost, r.Posts, postSize)
		update.Events, eventsErr = take(&at.events, lastEvent, r.Events, eventSize)
		at.behind = *at.posts < lastPost || *at.events < lastEvent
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
