// Package live shows a run as it goes, asks its gates and questions in place,
// and takes messages. It never starts or stops a run, except by passing on what the user typed.
package live

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
)

const (
	// startPatience is how long an answer given elsewhere gets to start the run.
	startPatience = 15 * time.Second
	// recapPosts and recapEvents are how far back joining a run looks.
	recapPosts, recapEvents = 5, 200
)

// ErrLeft means that the user stopped watching before the run ended.
var ErrLeft = errors.New("stopped watching")

// Options say where and how a run is shown.
type Options struct {
	// Out gets a footer if it is a terminal, and questions and a line for messages if In is one too.
	In  io.Reader
	Out io.Writer
	// JSON writes every post of the thread as a line of JSON, and nothing else.
	JSON bool
	// CtrlC completes "Ctrl-C ..." in the footer.
	CtrlC string
	// Unattended approves every gate that there is no terminal to ask about, and
	// gives this as the reason. It is for runs whose agents are scripted.
	Unattended string
}

// Watcher shows one run.
type Watcher struct {
	run     *control.Run
	cursor  *follow.Cursor
	options Options
	display *display

	// post is the last one shown. Events up to joined came before the watcher, and only tell it what is going on.
	post, joined int64
	// joinedPost is the last one that came before the watcher.
	joinedPost int64
	// posts are read, and wait for their place among the events.
	posts    []protocol.Post
	view     protocol.RunView
	activity activity
	prompt   *prompt
	// draft is the message being typed, and idle the frames since the last key.
	draft *line
	idle  int
	// unread holds the user's posts that have been shown, and that no agent has read yet.
	unread []protocol.Post
	// ended is set once nothing but a draft keeps the view open.
	ended bool
	// putOff is the digest of the notice that the user has chosen not to answer here.
	putOff string
	// lastNeed is the id of the need that was printed below the last post, if any.
	lastNeed string
	// answeredAt is when a stopped run was first seen to have its answer.
	answeredAt time.Time
}

// Join marks where the run is now. Call it before starting the run, so that
// Follow misses nothing.
func Join(run *control.Run, options Options) (*Watcher, error) {
	logs := follow.Own(run)
	post, postErr := logs.Thread().Last()
	event, eventErr := logs.Feed().Last()
	w := &Watcher{run: run, options: options, joined: event, joinedPost: post, draft: newDraft()}
	if !options.JSON {
		w.post = max(post-recapPosts, 0)
	}
	w.cursor = logs.From(protocol.SubscribeParams{PostsAfter: new(w.post), EventsAfter: new(max(event-recapEvents, 0))})
	return w, errors.Join(postErr, eventErr)
}

// Follow shows the run until its daemon is gone and there is nothing to ask, or
// until ErrLeft. It returns where the run then stands.
func (w *Watcher) Follow(ctx context.Context) (protocol.RunView, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes, err := follow.Own(w.run).Watch(ctx)
	if err != nil {
		return w.view, err
	}
	if w.display, err = openDisplay(ctx, w.options); err != nil {
		return w.view, err
	}
	w.display.printer.AddedID = w.run.AddedID()
	w.display.earlier(w.post)
	err = w.loop(ctx, changes)
	if err != nil && ctx.Err() != nil {
		err = ErrLeft
	}
	w.showUnsent()
	return w.view, cmp.Or(err, w.display.close())
}

func (w *Watcher) loop(ctx context.Context, changes *follow.Changes) (err error) {
	frames := time.NewTicker(render.FrameTime) // It also bounds how often the run is read.
	defer frames.Stop()
	changed := make(chan error, 1)
	var exited <-chan struct{}
	for due, waiting := true, false; ; {
		if due {
			if w.ended, err = w.look(ctx); w.ended && !w.isWriting() || err != nil {
				return err
			}
			due = false
			if exited == nil {
				exited = w.run.SupervisorExit(ctx)
			}
		}
		if view := w.view; !waiting {
			waiting = true
			go func() { changed <- changes.Next(ctx, view) }()
		}
		if err := w.display.draw(w.footer); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ErrLeft
		case key, open := <-w.display.keys:
			if !open {
				return ErrLeft
			}
			if err := w.press(ctx, key); err != nil {
				return err
			}
		case <-exited:
			due, exited = true, nil
		case <-frames.C:
			w.tick()
			select {
			case err := <-changed:
				if due, waiting = true, false; err != nil {
					return err
				}
			default:
				// A supervisor may come and go between two looks.
				due = !w.view.Alive && w.prompt == nil
			}
		}
	}
}

// look shows what is new, and reports whether the run has ended.
// It asks that first, so an end leaves nothing unshown.
func (w *Watcher) look(ctx context.Context) (ended bool, err error) {
	gone, err := w.run.DaemonGone()
	if err != nil {
		return false, err
	}
	before := w.view.NeedsYou
	if err := w.catchUp(); err != nil {
		return false, err
	}
	view := w.view
	w.showRead()
	w.showNeeds(before)

	need, needed := blocker(view)
	if needed || view.Alive {
		w.answeredAt = time.Time{}
	}
	switch aside, open := w.aside(); {
	case needed && w.prompt != nil && w.prompt.isAside && w.prompt.reply.text() != "":
		return false, nil // the rest of what is being typed must not answer a gate
	case !needed && open && w.display.keys != nil:
		return false, w.ask(aside)
	case needed && w.display.keys != nil:
		return false, w.ask(need)
	case need.Kind == protocol.NeedGate && w.options.Unattended != "":
		approval := protocol.Request{Kind: protocol.RequestApprove, Item: need.ID, Digest: need.Digest, Text: w.options.Unattended}
		_, err := w.run.Submit(context.WithoutCancel(ctx), approval)
		return false, err
	}
	w.dropPrompt()
	if stoppedForUser(view) && !needed {
		w.answeredAt = cmp.Or(w.answeredAt, time.Now())
		return time.Since(w.answeredAt) > startPatience, nil
	}
	return gone && !view.Alive && view.Status != protocol.InQueue, nil
}

func (w *Watcher) catchUp() error {
	for behind := true; behind; behind = w.cursor.Behind {
		update := w.cursor.Read()
		if update.Reset {
			w.joined, w.joinedPost, w.posts, w.unread = 0, 0, nil, nil
		}
		w.posts = append(w.posts, update.Posts...)
		for _, event := range update.Events {
			w.hear(event)
		}
		if len(update.Events) == 0 || !w.cursor.Behind {
			w.showPosts(math.MaxInt64) // The feed only says when, and may lose that.
		}
		if update.Error != "" {
			return errors.New(update.Error)
		}
		w.view = *update.View
	}
	return nil
}

func (w *Watcher) hear(event protocol.Event) {
	w.activity.hear(event)
	switch {
	case event.Seq <= w.joined:
	case event.Type == protocol.EventPost:
		w.showPosts(event.Post)
	default:
		w.display.event(event)
	}
}

func (w *Watcher) showPosts(through int64) {
	for len(w.posts) > 0 && w.posts[0].Seq <= through {
		w.display.post(w.posts[0])
		w.awaitReading(w.posts[0])
		w.post, w.posts, w.lastNeed = w.posts[0].Seq, w.posts[1:], ""
	}
}
