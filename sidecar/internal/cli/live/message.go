package live

import (
	"context"
	"fmt"
	"slices"

	uv "github.com/charmbracelet/ultraviolet"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

func newDraft() *line { return newLine("Type a message to the team") }

// write gives a key or a paste to the message. Ctrl-S sends it now, or with none typed, those that are queued.
func (w *Watcher) write(ctx context.Context, event uv.Event) error {
	now := isKey(event, "ctrl+s")
	if !now && !w.draft.edit(event) {
		return nil
	}
	if w.prompt != nil {
		w.prompt.yields = false
	}
	if text := w.draft.text(); text != "" {
		stored, err := w.submit(ctx, protocol.Request{Kind: protocol.RequestMessage, Text: text, Now: now, LeavesQuestion: true})
		if stored {
			w.draft.set("")
		}
		return err
	}
	if row := hurriable(w.view); now && row != nil {
		_, err := w.warnIfRefused(w.run.SendNow(context.WithoutCancel(ctx), row.ID))
		return err
	}
	return nil
}

// hurriable is the first queued message that can be sent now, or nil.
func hurriable(run protocol.RunView) *protocol.MessageRow {
	for _, row := range view.MessageRows(run) {
		if row.SendNow != nil {
			return &row
		}
	}
	return nil
}

// draftRows draws the message that is being typed, and the keys that apply to it.
func (w *Watcher) draftRows(width int) []string {
	var keys string
	switch isBegun := w.draft.text() != ""; {
	case w.ended:
		keys = "Enter sends it, and starts the run again"
	case w.prompt != nil && (isBegun || w.prompt.yields):
		if keys = "Enter sends a message, not an answer"; w.prompt.age >= readingFrames {
			keys += " · Tab to answer " + w.prompt.id
		}
	case isBegun:
		keys = "Enter sends it · Ctrl-S sends it now, and ends the turn"
	case hurriable(w.view) != nil:
		keys = "Ctrl-S sends it now, and ends the turn"
	default:
		return []string{w.draft.row(width)}
	}
	return []string{w.draft.row(width), "  " + render.Faint(keys)}
}

// waitingRows are the latest of the user's messages that no agent has read yet.
func (w *Watcher) waitingRows() (rows []string) {
	const shown = 3
	for _, post := range w.unread {
		rows = append(rows, render.Sign(view.Unread)+" "+gist(post.Text))
	}
	var when string
	for _, row := range view.MessageRows(w.view) {
		rows, when = append(rows, render.Sign(row.Sign)+" "+gist(row.Text)), row.When
	}
	if more := len(rows) - shown; more > 0 {
		rows = append([]string{"  " + render.Faint(words.Count(more, "earlier message"))}, rows[more:]...)
	}
	if when != "" {
		rows = append(rows, "  "+render.Faint(render.Line(when)))
	}
	return rows
}

// gist is enough of a message to tell it from the others.
func gist(text string) string {
	const chars = 60
	return "› " + render.Line(words.Cut(words.Line(text), chars))
}

// awaitReading notes a message that reached the thread unread, so that the history can say when it is read.
func (w *Watcher) awaitReading(post protocol.Post) {
	if w.display.screen != nil && post.From == protocol.User && post.ReadBy == "" && post.Seq > w.joinedPost {
		w.unread = append(w.unread, post)
	}
}

func (w *Watcher) showRead() {
	if w.view.Swarm.LeadHasMoved() { // It reads them on another machine.
		w.unread = nil
	}
	w.unread = slices.DeleteFunc(w.unread, func(post protocol.Post) bool {
		// The view may be a moment older than the post.
		isQueued := slices.ContainsFunc(w.view.Queued, func(message protocol.QueuedMessage) bool { return message.ID == post.Request })
		if isQueued || w.view.Seq < post.Seq || slices.Contains(w.view.Unread, post.Seq) {
			return false
		}
		w.display.aside(render.Sign(view.Read), render.Faint(fmt.Sprintf("#%d %s", post.Seq, gist(post.Text))))
		return true
	})
}

// showUnsent leaves in the history what was typed and never sent.
func (w *Watcher) showUnsent() {
	w.dropPrompt()
	if text := w.draft.text(); text != "" {
		w.display.aside(render.Urgent("!"), render.Urgent("Not sent: ")+render.Safe(text))
	}
}
