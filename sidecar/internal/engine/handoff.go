package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/handoff"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

// handOff has a packet written, by the participant if it can. If that turn is
// lost to its provider, the rules choose again, since a refusal changes who may succeed it.
func (e *engine) handOff(ctx context.Context, step rules.HandOff) error {
	t, err := e.participantTurn(ctx, step.Participant)
	if err != nil {
		return err
	}
	// Only the session that did the work knows the intent. A command keeps its own, if any.
	if step.Ask && (t.session.ID != "" || t.launch.Provider == protocol.Command) {
		t.why, t.launch.ForPacket = "write-packet", true
		t.role.Prompt, t.watch.due = e.prompts.AskForPacket(step.Handoff, false), &step.Handoff
		outcome, err := t.run(ctx)
		if _, dead := errors.AsType[*providerFailure](err); !dead && (err != nil || outcome != protocol.OutcomeSilent) {
			return err
		}
	}
	step.Handoff.IntentMissing = true
	return e.storePacket(ctx, step.Handoff, handoff.Missing())
}

func (t *turn) writePacket(ctx context.Context, intent handoff.Intent) (string, error) {
	if t.watch.due == nil {
		return "", errors.New("no handoff is due; go on, and end your turn with post")
	}
	if err := intent.Vet(t.ledger.Secrets); err != nil {
		return "", err
	}
	if err := t.must(t.storePacket(ctx, *t.watch.due, intent)); err != nil {
		return "", err
	}
	close(t.posted)
	return "Your packet is stored. Your turn is over; do nothing more.", nil
}

// storePacket commits the run to a handoff. A packet that a crash leaves
// without its entry is replaced by the next, which takes the same number.
func (e *engine) storePacket(ctx context.Context, h protocol.AccountHandoff, intent handoff.Intent) error {
	packet, err := e.packet(ctx, h)
	if err != nil {
		return err
	}
	packet.Intent, h.Home = intent, e.homeAccount(h.Participant)
	h.Packet = handoff.Path(e.Run.HandoffDir(), e.state.Handoffs+1, h.Participant)
	if err := handoff.Write(h.Packet, packet); err != nil {
		return fmt.Errorf("store a packet: %w", err)
	}
	return e.ledger.Record(protocol.Entry{Packet: &h})
}

// packet holds the facts as they are now, and no intent.
func (e *engine) packet(ctx context.Context, h protocol.AccountHandoff) (handoff.Packet, error) {
	packet := handoff.Packet{
		WrittenAt: protocol.At(time.Now()), Reason: h.Reason, From: author(h.Participant, h.From),
		Facts: handoff.Facts{
			Plan: e.state.Begin.Run, ContractID: words.Digest(words.Digest(e.team.Goal) + rules.ChecksDigest(e.team.Config.Checks)),
			Task: "goal", Repo: filepath.Base(e.Run.Project.Root), Checkout: e.job.Workspace.Dir,
		},
	}
	e.driver.Describe(&packet)
	at, err := e.repo.Position(ctx)
	if err != nil {
		return packet, errors.Join(ctx.Err(), fmt.Errorf("read the checkout for a handoff: %w", err))
	}
	packet.Branch, packet.Head, packet.Pushed, packet.Dirty = at.Branch, at.Head, at.Pushed, at.Dirty
	return packet, nil
}

func author(name string, side protocol.HandoffSide) handoff.Author {
	return handoff.Author{Agent: name, Vendor: string(side.Provider), Profile: side.Account, Capacity: side.Capacity}
}

// accept completes a handoff. One post gives the successor its place, whether or not the packet matches the checkout.
func (e *engine) accept(ctx context.Context, h protocol.AccountHandoff) error {
	now, err := e.packet(ctx, h)
	if err != nil {
		return err
	}
	mismatches, err := handoff.Accept(h.Packet, now.Facts, author(cmp.Or(h.Heir, h.Participant), h.To))
	if err != nil {
		return fmt.Errorf("record a packet's acceptance: %w", err)
	}
	_, err = e.ledger.Post(rules.HandedOff(h, mismatches))
	return err
}

// inheritance opens the prompt of a participant that has not posted since its session was replaced.
func (e *engine) inheritance(name string) (string, error) {
	seat := e.state.Seats[name]
	posts, err := ledger.PostsAt(e.Run, seat.Packets...)
	if err != nil || len(posts) == 0 && !seat.Overflowed {
		return "", err
	}
	var packets []prompt.Inherited
	for _, post := range posts {
		packet, _ := handoff.Read(post.AccountHandoff.Packet) // Without it, the successor goes on from the plan.
		packets = append(packets, prompt.Inherited{AccountHandoff: *post.AccountHandoff, Intent: packet.Intent, Dirty: packet.Dirty})
	}
	return e.prompts.Successor(packets, seat.Overflowed) + "\n", nil
}
