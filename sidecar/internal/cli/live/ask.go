package live

import (
	"context"

	uv "github.com/charmbracelet/ultraviolet"

	"autodev/shared/protocol"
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

// ask opens a prompt, right below the post that it is about.
func (f *Follower) ask(need protocol.Need) error {
	if f.prompt != nil && f.prompt.id == need.ID {
		return nil
	}
	if isEscalation(need) {
		if !f.isLastShown(need) {
			f.showEscalation(need)
		}
	} else if need.Seq != f.post {
		posts, err := f.run.Posts(need.Seq-1, 1)
		if err != nil {
			return err
		}
		for _, post := range posts {
			f.display.post(post)
		}
	}
	f.prompt = newPrompt(need)
	f.display.screen.send("\a") // the user may be in another window
	return nil
}

func (f *Follower) press(ctx context.Context, event uv.Event) error {
	if key, ok := event.(uv.KeyPressEvent); ok && key.MatchString("ctrl+c") {
		return ErrLeft
	}
	if f.prompt == nil {
		return nil
	}
	request, answered := f.prompt.press(event)
	if !answered {
		return nil
	}
	return f.submit(ctx, request)
}

func (f *Follower) submit(ctx context.Context, request protocol.Request) (err error) {
	// An answer starts the run, which must not be left half done.
	ctx = context.WithoutCancel(ctx)
	var receipt protocol.Receipt
	switch request.Kind {
	case protocol.RequestApprove:
		receipt, err = f.run.Approve(ctx, request.Item, request.Text, request.ForRun)
	case protocol.RequestDeny:
		receipt, err = f.run.Deny(ctx, request.Item, request.Text)
	default:
		receipt, err = f.run.Answer(ctx, request.Item, request.Text)
	}
	if err != nil && receipt.Request.ID == "" && f.prompt != nil {
		// Refused, as when another answer came first. The prompt stays if it is still needed.
		f.display.event(protocol.Event{Type: protocol.EventWarning, Text: err.Error()})
		return nil
	}
	f.prompt = nil
	return err
}
