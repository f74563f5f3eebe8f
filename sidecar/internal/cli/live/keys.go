package live

import (
	"context"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"autodev/sidecar/internal/cli/render"
)

// Waits are counted in frames. No frame passes while the process is held up,
// so keys that piled up meanwhile cannot pass for new ones.
const (
	// readingFrames is how long a prompt is in sight before it takes any key.
	readingFrames = int(time.Second / render.FrameTime)
	// lingerFrames is how long a message may lie untouched once the run has ended.
	lingerFrames = int(15 * time.Second / render.FrameTime)
)

// press gives a key or a paste to the prompt if that has the keyboard, and else to the message.
func (w *Watcher) press(ctx context.Context, event uv.Event) error {
	w.idle = 0
	switch p := w.prompt; {
	case isKey(event, "ctrl+c"):
		return ErrLeft
	case isKey(event, "tab") && p != nil:
		if p.age >= readingFrames {
			p.hasKeys, p.yields = !p.hasKeys, p.hasKeys
		}
		if _, answers := p.read(p.reply.text()); p.puzzled && !answers && p.reply.text() != "" { // It was meant as a message.
			w.draft.extend(p.reply)
			p.reply, p.puzzled = newLine(""), false
		}
		return nil
	case p != nil && p.hasKeys:
		return w.answer(ctx, event)
	default:
		return w.write(ctx, event)
	}
}

// tick passes a frame. A prompt takes the keyboard by itself only after a pause
// in the typing, and never from a message that has been begun.
func (w *Watcher) tick() {
	w.idle++
	if p := w.prompt; p != nil {
		p.age++
		p.yields = p.yields || w.draft.text() != ""
		p.hasKeys = p.hasKeys || !p.yields && min(p.age, w.idle) >= readingFrames
	}
}

// isWriting keeps the view open after the run's end, or the rest of a message would go to the shell.
func (w *Watcher) isWriting() bool { return w.draft.text() != "" && w.idle < lingerFrames }

func isKey(event uv.Event, names ...string) bool {
	key, ok := event.(uv.KeyPressEvent)
	return ok && key.MatchString(names...)
}
