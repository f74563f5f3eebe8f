// Package live shows a run as it goes, and asks its gates and questions in
// place. It never starts or stops a run, except by passing on the user's answer.
package live

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
)

const (
	// quietTime spaces the looks at a quiet run: a daemon's death raises no event.
	quietTime = time.Second
	// startPatience is how long an answer given elsewhere gets to start the run.
	startPatience = 15 * time.Second
	// recapPosts and recapEvents are how far back joining a run looks.
	recapPosts, recapEvents = 5, 200
)

// ErrLeft means that the user stopped watching before the run ended.
var ErrLeft = errors.New("stopped watching")

// Options say where and how a run is shown.
type Options struct {
	// Out gets a footer if it is a terminal, and questions if In is one too.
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

// Follower shows one run.
type Follower struct {
	run     *control.Run
	options Options
	display *display

	// post and event are the last ones read. Events up to joined came before
	// the follower, and only tell it what is going on.
	post, event, joined int64
	// heardAt is the time of the last event.
	heardAt  time.Time
	view     protocol.RunView
	activity activity
	prompt   *prompt
	// unconfirmed is the warning about edits to the team that was last shown.
	unconfirmed string
	// escalated holds the escalations that have been shown, the last of them after the post shownAfter.
	escalated  []string
	shownAfter int64
	// answeredAt is when a stopped run was first seen to have its answer.
	answeredAt time.Time
}

// Join marks where the run is now. Call it before starting the run, so that
// Follow misses nothing.
func Join(run *control.Run, options Options) (*Follower, error) {
	post, postErr := run.LastPost()
	event, eventErr := run.LastEvent()
	f := &Follower{run: run, options: options, joined: event, event: max(event-recapEvents, 0)}
	if !options.JSON {
		f.post = max(post-recapPosts, 0)
	}
	return f, errors.Join(postErr, eventErr)
}

// Follow shows the run until its daemon is gone and there is nothing to ask, or
// until ErrLeft. It returns where the run then stands.
func (f *Follower) Follow(ctx context.Context) (protocol.RunView, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed, err := f.run.Watch(ctx)
	if err != nil {
		return f.view, err
	}
	if f.display, err = openDisplay(ctx, f.options); err != nil {
		return f.view, err
	}
	f.display.earlier(f.post)
	err = f.loop(ctx, changed)
	if err != nil && ctx.Err() != nil {
		err = ErrLeft
	}
	return f.view, cmp.Or(err, f.display.close())
}

func (f *Follower) loop(ctx context.Context, changed <-chan struct{}) error {
	frames := time.NewTicker(render.FrameTime) // It also bounds how often the run is read.
	defer frames.Stop()
	var lookedAt time.Time
	for due := true; ; {
		if due {
			if ended, err := f.look(ctx); ended || err != nil {
				return err
			}
			lookedAt, due = time.Now(), false
		}
		if err := f.display.draw(f.footer); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ErrLeft
		case key, open := <-f.display.keys:
			if !open {
				return ErrLeft
			}
			if err := f.press(ctx, key); err != nil {
				return err
			}
		case <-frames.C:
			select {
			case <-changed:
				due = true
			default:
				due = time.Since(lookedAt) >= quietTime || !f.view.Alive && f.prompt == nil
			}
		}
	}
}

// look shows what is new, and reports whether the run has ended. It reads in
// the reverse of the order that a daemon writes, so an end leaves nothing unshown.
func (f *Follower) look(ctx context.Context) (ended bool, err error) {
	gone, err := f.run.DaemonGone()
	if err != nil {
		return false, err
	}
	view, err := f.run.Status()
	if err != nil {
		return false, err
	}
	f.view = view
	if f.event, err = f.run.EachEvent(f.event, f.hear); err != nil {
		return false, err
	}
	if err := f.showPosts(view.Seq); err != nil {
		return false, err
	}
	f.warnOfEdits()
	f.showEscalations()

	need, needed := blocker(view)
	if needed || view.Alive {
		f.answeredAt = time.Time{}
	}
	switch {
	case needed && f.display.keys != nil:
		return false, f.ask(need)
	case need.Kind == protocol.NeedGate && f.options.Unattended != "":
		return false, f.submit(ctx, protocol.Request{Kind: protocol.RequestApprove, Item: need.ID, Text: f.options.Unattended})
	}
	f.prompt = nil
	if stoppedForUser(view) && !needed {
		f.answeredAt = cmp.Or(f.answeredAt, time.Now())
		return time.Since(f.answeredAt) > startPatience, nil
	}
	return gone && !view.Alive, nil
}

func (f *Follower) hear(event protocol.Event) error {
	f.activity.hear(event)
	f.heardAt = event.TS.Time
	switch {
	case event.Seq <= f.joined:
		return nil
	case event.Type == protocol.EventPost:
		return f.showPosts(event.Post)
	default:
		f.display.event(event)
		return nil
	}
}

// showPosts takes posts from the thread: the feed only says when, and may lose them.
func (f *Follower) showPosts(through int64) error {
	const page = 100
	for f.post < through {
		posts, err := f.run.Posts(f.post, int(min(through-f.post, page)))
		if err != nil || len(posts) == 0 {
			return err
		}
		for _, post := range posts {
			f.display.post(post)
			f.post = post.Seq
		}
	}
	return nil
}

func (f *Follower) warnOfEdits() {
	var text string
	for _, need := range f.view.NeedsYou {
		if need.Kind == protocol.NeedConfirm {
			text = need.Text + " (autodev confirm)"
		}
	}
	if text != "" && text != f.unconfirmed {
		f.display.event(protocol.Event{Type: protocol.EventWarning, Text: text})
	}
	f.unconfirmed = text
}
