package live

import (
	"context"

	uv "github.com/charmbracelet/ultraviolet"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control/follow"
)

func stoppedForUser(view protocol.RunView) bool {
	return view.Status == protocol.Gated || view.Status == protocol.AwaitingUser
}

// blocker is the gate or question that the run has stopped for, or a lane of a live one.
func blocker(view protocol.RunView) (protocol.Need, bool) {
	for _, need := range view.NeedsYou {
		if (stoppedForUser(view) || view.Alive && isEscalation(need)) && (need.Kind == protocol.NeedGate || need.Kind == protocol.NeedQuestion) {
			return need, true
		}
	}
	return protocol.Need{}, false
}

// aside is the notice about checks that failed at the start. It is asked while the run goes on.
func (w *Watcher) aside() (protocol.Need, bool) {
	for _, need := range w.view.NeedsYou {
		if w.view.Alive && need.Kind == protocol.NeedNotice && need.From == protocol.System && !need.Answered && need.Digest != w.putOff {
			return need, true
		}
	}
	return protocol.Need{}, false
}

// showAside prints what no post holds.
func (w *Watcher) showAside(need protocol.Need) {
	gutter := render.Faint("│ ")
	w.display.endLoose()
	w.display.print(w.display.printer.Hang(gutter, gutter, render.Safe(need.Text)) + "\n")
}

// ask opens a prompt, right below the post that it is about.
func (w *Watcher) ask(need protocol.Need) error {
	if w.prompt != nil && w.prompt.digest == need.Digest {
		return nil
	}
	if isEscalation(need) {
		if !w.isLastShown(need) {
			w.showEscalation(need)
		}
	} else if need.Seq == 0 {
		w.showAside(need)
	} else if need.Seq != w.post {
		posts, err := follow.Own(w.run).Posts(need.Seq-1, 1)
		if err != nil {
			return err
		}
		for _, post := range posts {
			w.display.post(post)
		}
	}
	w.prompt = newPrompt(need)
	w.display.screen.send("\a") // the user may be in another window
	return nil
}

func (w *Watcher) press(ctx context.Context, event uv.Event) error {
	if key, ok := event.(uv.KeyPressEvent); ok && key.MatchString("ctrl+c") {
		return ErrLeft
	}
	if w.prompt == nil {
		return nil
	}
	request, answered := w.prompt.press(event)
	if w.prompt.isAside && w.prompt.puzzled { // Enter alone
		w.putOff, w.prompt = w.prompt.digest, nil
	}
	if !answered {
		return nil
	}
	request.Digest = w.prompt.digest
	return w.submit(ctx, request)
}

func (w *Watcher) submit(ctx context.Context, request protocol.Request) error {
	// An answer starts the run, which must not be left half done.
	receipt, err := w.run.Submit(context.WithoutCancel(ctx), request)
	if err != nil && receipt.Request.ID == "" && w.prompt != nil {
		// Refused, as when another answer came first. The prompt stays if it is still needed.
		w.display.event(protocol.Event{Type: protocol.EventWarning, Text: err.Error()})
		return nil
	}
	w.prompt = nil
	return err
}
