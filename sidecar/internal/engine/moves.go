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

// participantTools are the tools of a turn that was shown the thread up to seen.
func (t *turn) participantTools(seen int64) []tools.Tool {
	return []tools.Tool{
		tools.ReadThread(inTurn(t, t.readThread)),
		tools.Post(inTurn(t, func(ctx context.Context, args tools.PostArgs) (string, error) {
			return t.post(ctx, rules.Draft(args), seen)
		})),
		tools.WritePacket(inTurn(t, t.writePacket)),
		tools.TellUser(inTurn(t, t.tellUser)),
		tools.Remember(inTurn(t, t.remember)),
		tools.Revise(inTurn(t, t.revise)),
		tools.Forget(inTurn(t, t.forget)),
	}
}

func (t *turn) post(ctx context.Context, draft rules.Draft, seen int64) (string, error) {
	post, err := t.state.Admit(t.team, draft)
	if err == nil {
		err = t.role.Refuse(post)
	}
	if err == nil {
		err = t.checkLeftOutSecrets(ctx, &post)
	}
	if err != nil {
		return "", err
	}
	// The cursor moves with the post, so a turn that dies sees the same posts again.
	post.Seen = seen
	if err := t.must(t.measure(ctx, &post)); err != nil {
		return "", err
	}
	if post, err = t.conclude(post); err != nil {
		return "", err
	}
	if namesNobody(t.team, post) {
		t.warn("The handoff to %q names no participant, so it was ignored.", post.Handoff)
	}
	return receipt(t.team, post), nil
}

func namesNobody(team protocol.Team, post protocol.Post) bool {
	_, known := team.Participant(string(post.Handoff))
	return !known && post.Handoff != "" && !post.AsksUser()
}

// receipt tells an author what came of its post.
func receipt(team protocol.Team, post protocol.Post) string {
	text := fmt.Sprintf("Posted as #%d.", post.Seq)
	switch {
	case post.Credit.Earned():
		text += fmt.Sprintf(" Credit: %s.", post.Credit)
	case post.Credit == protocol.CreditNone:
		text += " Credit: none; git shows nothing new since the last credited work."
	}
	if namesNobody(team, post) {
		text += fmt.Sprintf(" The handoff to %q names no participant, and is ignored.", post.Handoff)
	}
	return text + " Your turn is over; do nothing more."
}

func (t *turn) tellUser(_ context.Context, args tools.TellUserArgs) (string, error) {
	post, err := t.state.AdmitNotice(args.Text, args.Hold)
	if err != nil {
		return "", err
	}
	post, err = t.ledger.Post(post)
	if err == nil && t.Alert != nil {
		t.Alert(protocol.Alert{
			Kind: protocol.AlertNotice, Status: t.state.Status, Text: t.launch.Name + " tells you: " + args.Text,
			Next: "autodev answer " + protocol.NoticeID(post.Seq) + ` "your answer"`,
		})
	}
	return fmt.Sprintf("The user will see this as notice %s. Go on with your turn.", protocol.NoticeID(post.Seq)), t.must(err)
}

func (t *turn) readThread(_ context.Context, args tools.ReadThreadArgs) (string, error) {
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
