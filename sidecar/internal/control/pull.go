package control

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"autodev/shared/protocol"
)

// Reopen brings the run news from its pull request, unless it has that already, and starts it.
func (r *Run) Reopen(ctx context.Context, news protocol.PullNews, to, text string) error {
	ctx, unlock, err := r.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	state, _, _, err := r.foresee()
	if err != nil {
		return err
	}
	if request := (protocol.Request{Kind: protocol.RequestNews, News: news, To: to, Text: text}); news.Number > state.Pull.News {
		if _, err = state.Carry(request); err == nil {
			_, err = r.Inbox().Put(request)
		}
		if err != nil {
			return fmt.Errorf("store the pull request's news: %w", err)
		}
	}
	_, err = r.start(ctx)
	return err
}

// addPull has a completed run say where its pull request stands, as that is all that is left of it.
func (r *Run) addPull(view *protocol.RunView) (err error) {
	if view.Pull, err = r.Pull(); err != nil || view.Pull == nil || !Finished(*view) {
		return err
	}
	view.Reason = cmp.Or(strings.TrimSpace(view.Pull.Reason+" "+view.Pull.URL), view.Reason)
	if view.Worktree != nil && view.Pull.Number != 0 {
		view.Worktree.Merge = ""
	}
	return nil
}
