package engine

import (
	"context"
	"errors"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

// Review asks for a verdict on a run that is not taking steps.
type Review struct {
	// Reviewer gives the provider's settings and the account.
	Reviewer      protocol.Participant
	Brief, Prompt string
}

// ErrNoVerdict means that a reviewer ended without giving one.
var ErrNoVerdict = errors.New("the reviewer gave no verdict")

// ErrLostTurn means that a reviewer's provider lost its turn, in a way that time or another account may mend.
var ErrLostTurn = errors.New("the reviewer's provider did not see its turn through")

// Judge has a fresh, read-only session give its verdict, which goes on the run's thread.
func Judge(ctx context.Context, l *ledger.Ledger, options Options, review Review) (protocol.Post, error) {
	e := newEngine(l, options)
	defer e.closeRepo()
	defer e.releaseLeases()
	err := l.CloseLostStep()
	if err == nil {
		err = e.loadTeam(ctx)
	}
	if err == nil {
		e.stepMark, err = ledger.BeginStep(e.Run)
	}
	if err != nil {
		return protocol.Post{}, err
	}
	e.shareCost()
	if stop, over := e.state.WithinBudget(rules.RunAudit{}, e.team.Config, time.Now()).(rules.Stop); over {
		return protocol.Post{}, errors.Join(errors.New(stop.Reason), ledger.FinishStep(e.Run))
	}

	review.Reviewer.Writes = false
	t := e.newTurn(protocol.Audit, protocol.RoleAudit, review.Reviewer)
	t.why, t.brief, t.prompt = "review", review.Brief, review.Prompt
	t.tools = []tools.Tool{tools.Verdict(inTurn(t, func(_ context.Context, args tools.VerdictArgs) (string, error) {
		post, err := t.state.AdmitReview(args.Accept, args.Text)
		if err == nil {
			_, err = t.conclude(post)
		}
		return "Your verdict is recorded. The review is over; do nothing more.", err
	}))}
	outcome, err := t.run(ctx)
	e.shareCost()
	switch err = errors.Join(err, ledger.FinishStep(e.Run), ctx.Err()); {
	case err != nil:
		return protocol.Post{}, err
	case outcome == protocol.OutcomeFailed:
		return protocol.Post{}, ErrLostTurn
	case outcome != protocol.OutcomePosted:
		return protocol.Post{}, ErrNoVerdict
	}
	posts, err := ledger.PostsAt(e.Run, e.state.Seq)
	if err != nil {
		return protocol.Post{}, err
	}
	return posts[0], nil
}
