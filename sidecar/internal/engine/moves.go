package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

const defaultPagePosts = 10

type readThreadArgs struct {
	After  *int64 `json:"after,omitzero" jsonschema:"Read the posts that follow this seq; 0 is the start."`
	Before int64  `json:"before,omitzero" jsonschema:"Read the posts that precede this seq."`
	Limit  int    `json:"limit,omitzero" jsonschema:"How many posts at most; 10 unless set."`
	Offset int    `json:"offset,omitzero" jsonschema:"Characters of the first post to skip, to go on with one that was cut."`
}

type tellUserArgs struct {
	Text    string   `json:"text" jsonschema:"What the user should know or do."`
	Hold    []string `json:"hold,omitzero" jsonschema:"[\"browser\"] keeps everyone off the browser until the user answers."`
	Options []string `json:"options,omitzero" jsonschema:"If it asks something: up to three likely answers, of at most 60 characters each. The user gets them as buttons."`
}

// participantTools are the tools of a turn that was shown the thread up to seen.
func (t *turn) participantTools(seen int64) []tools.Tool {
	post := func(ctx context.Context, draft rules.Draft) (string, error) { return t.post(ctx, draft, seen) }
	return []tools.Tool{
		tools.Define("read_thread", "Read posts of the team's thread in full. With no arguments, the newest.", inTurn(t, t.readThread)).ReadOnly(),
		tools.Define("post", "Post to the team's thread. This ends your turn, so call it once, last, and on its own.", inTurn(t, post)),
		// An agent with little capacity left should not spend it on a refusal over an empty list.
		tools.Define("write_packet", "Leave your successor what only you know. Call it only when AutoDev asks, in place of post; it ends your turn. No secrets.", inTurn(t, t.writePacket)).RequiringOnly("next"),
		tools.Define("tell_user", "Leave the user a notice without stopping the run or ending your turn. Once per turn; an answer reaches you later.", inTurn(t, t.tellUser)),
		tools.Define("run_approved", "Have AutoDev run an approved command for you, in your checkout, and get its output and exit code. "+
			"It uses the approval up. Change no file between the gate and this call.", inTurn(t, t.runApproved)),
		tools.Define("remember", "Add an entry to the team's memory, which outlasts your context.", inTurn(t, t.remember)),
		tools.Define("revise", "Replace the text of a memory entry.", inTurn(t, t.revise)),
		tools.Define("forget", "Remove a memory entry that no longer holds.", inTurn(t, t.forget)),
	}
}

func (t *turn) post(ctx context.Context, draft rules.Draft, seen int64) (string, error) {
	post, err := t.state.Admit(t.team, draft)
	if err == nil {
		err = t.holdForMessages()
	}
	if err == nil {
		err = t.admitGrant(&post)
	}
	if err == nil {
		err = t.role.Refuse(post)
	}
	if err != nil {
		return "", err
	}
	if post.Snapshot, err = t.snapshot(ctx); err != nil {
		return "", t.must(err)
	}
	if err := t.checkLeftOutSecrets(&post); err != nil {
		return "", err
	}
	if err := t.screenPost(ctx, &post); err != nil {
		return "", err
	}
	// The cursor moves with the post, so a turn that dies sees the same posts again.
	post.Seen = seen
	if err := t.must(t.measure(ctx, &post)); err != nil {
		return "", err
	}
	if post.Credit.Earned() && !t.settings.Writes { // What the checkout shows is another's work.
		post.Credit, post.Changes, post.Changed = protocol.CreditNone, nil, 0
	}
	if post.Kind == protocol.Gate {
		t.describeGate(ctx, &post)
	}
	if err := t.conclude(post); err != nil {
		return "", err
	}

	receipt := fmt.Sprintf("Posted as #%d.", t.conclusion.Seq)
	switch {
	case post.Credit.Earned():
		receipt += fmt.Sprintf(" Credit: %s.", post.Credit)
	case post.Credit == protocol.CreditNone:
		receipt += " Credit: none; git shows nothing new since the last credited work."
	}
	if _, known := t.team.Participant(string(post.Handoff)); !known && post.Handoff != "" && !post.AsksUser() {
		t.Warn("The handoff to %q names no participant, so it was ignored.", post.Handoff)
		receipt += fmt.Sprintf(" The handoff to %q names no participant, and is ignored.", post.Handoff)
	}
	return receipt + " Your turn is over; do nothing more.", nil
}

func (t *turn) tellUser(_ context.Context, args tellUserArgs) (string, error) {
	post, err := t.state.AdmitNotice(args.Text, args.Hold, args.Options)
	if err != nil {
		return "", err
	}
	post, err = t.ledger.Post(post)
	if err == nil {
		t.TellOfNotice(t.state.Status, post)
	}
	return fmt.Sprintf("The user will see this as notice %s. Go on with your turn.", protocol.NoticeID(post.Seq)), t.must(err)
}

func (t *turn) readThread(_ context.Context, args readThreadArgs) (string, error) {
	if args.Limit < 0 || args.Offset < 0 || args.Before < 0 {
		return "", errors.New("before, limit and offset cannot be negative")
	}
	limit := int64(min(cmp.Or(args.Limit, defaultPagePosts), prompt.MaxPagePosts))
	last := t.state.Seq
	if args.Before > 0 {
		last = min(last, args.Before-1)
	}
	after := last - limit
	if args.After != nil {
		after = *args.After
	}
	after = max(after, 0)
	posts, err := ledger.Posts(t.Run, after, int(min(limit, last-after)))
	if err != nil {
		return "", err
	}
	return prompt.Page(posts, args.Offset, t.state.Seq), nil
}
