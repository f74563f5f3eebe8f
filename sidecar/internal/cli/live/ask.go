package live

import (
	"context"
	"slices"

	uv "github.com/charmbracelet/ultraviolet"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/follow"
)

func stoppedForUser(view protocol.RunView) bool {
	return view.Status == protocol.Gated || view.Status == protocol.AwaitingUser
}

// blocker is the gate or question that the run has stopped for, or a lane of a live one.
func blocker(view protocol.RunView) (protocol.Need, bool) {
	for _, need := range view.NeedsYou {
		if (stoppedForUser(view) || view.Alive && need.Class != "") && (need.Kind == protocol.NeedGate || need.Kind == protocol.NeedQuestion) {
			return need, true
		}
	}
	return protocol.Need{}, false
}

func openNotices(view protocol.RunView) []protocol.Need {
	return slices.DeleteFunc(slices.Clone(view.NeedsYou), func(need protocol.Need) bool { return need.Kind != protocol.NeedNotice || need.Answered })
}

// aside is the notice about checks that failed at the start. It is asked while the run goes on.
func (w *Watcher) aside() (protocol.Need, bool) {
	for _, need := range openNotices(w.view) {
		if w.view.Alive && need.From == protocol.System && need.Digest != w.putOff {
			return need, true
		}
	}
	return protocol.Need{}, false
}

// ask opens a prompt, right below the post that it is about.
func (w *Watcher) ask(need protocol.Need) error {
	if w.prompt != nil && w.prompt.digest == need.Digest {
		return nil
	}
	switch {
	case need.ID == w.lastNeed:
	case need.Seq == 0:
		w.showNeed(need)
	case need.Seq != w.post || w.lastNeed != "":
		posts, err := follow.Own(w.run).Thread().Read(need.Seq-1, 1)
		if err != nil {
			return err
		}
		for _, post := range posts {
			w.display.post(post)
		}
		w.lastNeed = need.ID
	}
	w.dropPrompt()
	w.prompt = newPrompt(need)
	w.display.screen.send("\a") // the user may be in another window
	return nil
}

// dropPrompt closes a prompt that had no answer here. The words that were typed into it go on as a message.
func (w *Watcher) dropPrompt() {
	if p := w.prompt; p != nil {
		reply := p.reply.text()
		if verdict, answered := p.read(reply); reply != "" && (!answered || verdict.Text != "") {
			w.draft.extend(p.reply)
		}
	}
	w.prompt = nil
}

// answer gives a key or a paste to the prompt.
func (w *Watcher) answer(ctx context.Context, event uv.Event) error {
	request, answered := w.prompt.press(event)
	if w.prompt.isAside && w.prompt.puzzled { // Enter alone
		w.putOff, w.prompt = w.prompt.digest, nil
	}
	if !answered {
		return nil
	}
	request.Digest = w.prompt.digest
	stored, err := w.submit(ctx, request)
	if stored {
		w.prompt = nil
	}
	return err
}

// submit sends what the user typed. It may start the run, which must not be left half done.
func (w *Watcher) submit(ctx context.Context, request protocol.Request) (stored bool, err error) {
	return w.warnIfRefused(w.run.Submit(context.WithoutCancel(ctx), request))
}

// warnIfRefused lets the view go on after a refusal, as when another answer came first.
func (w *Watcher) warnIfRefused(receipt protocol.Receipt, err error) (stored bool, _ error) {
	if err != nil && receipt.Request.ID == "" {
		w.display.event(protocol.Event{Type: protocol.EventWarning, Text: err.Error()})
		return false, nil
	}
	return true, err
}

// showNeeds prints each need that no post holds, and that is not among those that it has seen before.
func (w *Watcher) showNeeds(before []protocol.Need) {
	for _, need := range w.view.NeedsYou {
		isOld := slices.ContainsFunc(before, func(old protocol.Need) bool { return old.Digest == need.Digest && old.Text == need.Text })
		if need.Seq == 0 && !isOld {
			w.showNeed(need)
		}
	}
}

func (w *Watcher) showNeed(need protocol.Need) {
	w.lastNeed = need.ID
	w.display.block(w.display.printer.FormatNeed(need))
}
