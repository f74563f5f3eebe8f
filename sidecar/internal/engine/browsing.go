package engine

import (
	"context"
	"errors"
	"fmt"

	"autodev/sidecar/internal/engine/browser"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/sandbox"
)

// attachBrowser gives the turn the browser's tools, if its participant has them. Call detach after the turn.
func (t *turn) attachBrowser(ctx context.Context) (detach func(), err error) {
	if !t.settings.Browser || t.launch.ForPacket {
		return func() {}, nil
	}
	wasOpen := ledger.ReadBrowser(t.Run).Socket != ""
	if !wasOpen {
		t.note("Starting the browser tools; the first time, they are downloaded.")
	}
	session, err := browser.Connect(ctx, t.Run, t.Bin, sandbox.WithoutForgeTokens(t.Env, nil))
	if err != nil {
		return nil, fmt.Errorf("%s has `browser: true`, but the browser tools could not start: %w", t.launch.Name, err)
	}
	relayed, err := tools.Relay(ctx, session, t.mayBrowse)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("reach the browser tools: %w", err), session.Close())
	}
	t.role.Tools = append(t.role.Tools, relayed...)
	t.role.ReadDirs = append(t.role.ReadDirs, browser.FilesDir(t.Run.BrowserDir()))
	t.picturesBefore = t.pictures()
	return func() {
		// No later turn needs a browser that was opened for a session which is never resumed.
		if _ = session.Close(); t.independent() && !wasOpen {
			ledger.CloseBrowser(t.Run)
		}
	}, nil
}

func (t *turn) mayBrowse() error {
	t.limits.heard.Store(true)
	t.mu.Lock()
	defer t.mu.Unlock()
	pending, _, err := t.inbox.List()
	if err := errors.Join(err, t.state.InTurn()); err != nil {
		return err
	}
	if notice, held := t.state.BrowserHold(pending); held {
		return fmt.Errorf("the browser is held for the user by notice %s; do what needs no browser, then post a wait", notice.ID())
	}
	return nil
}
