package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autodev/sidecar/internal/engine/browser"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/journal"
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
		t.Note("Starting the browser tools; the first time, they are downloaded.")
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

// maxScreenshots is how many of one audit's are kept: the last that it took.
const maxScreenshots = 20

// picture is an image among the browser's files, as it was when it was last written.
type picture struct {
	path    string
	written time.Time
}

// pictures lists them, oldest first.
func (t *turn) pictures() (all []picture) {
	_ = filepath.WalkDir(browser.FilesDir(t.Run.BrowserDir()), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && slices.Contains([]string{".png", ".jpg", ".jpeg", ".webp"}, strings.ToLower(filepath.Ext(path))) {
			if info, err := entry.Info(); err == nil {
				all = append(all, picture{path, info.ModTime()})
			}
		}
		return nil // What cannot be read cannot be kept.
	})
	slices.SortStableFunc(all, func(a, b picture) int { return a.written.Compare(b.written) })
	return all
}

// keepScreenshots copies those that the turn took to the run's results, and returns their paths from the run's folder.
func (t *turn) keepScreenshots() (kept []string) {
	if !t.settings.Browser {
		return nil
	}
	taken := slices.DeleteFunc(t.pictures(), func(p picture) bool { return slices.Contains(t.picturesBefore, p) })
	for i, p := range taken[max(len(taken)-maxScreenshots, 0):] {
		// The name is not the agent's, as it is shown in reports.
		to := filepath.Join(t.Run.ResultsDir(), "screenshots", fmt.Sprintf("%d-%d%s", t.state.Seq+1, i+1, strings.ToLower(filepath.Ext(p.path))))
		if err := copyDurably(p.path, to); err != nil {
			t.Warn("Cannot keep a screenshot: %v", err)
			continue
		}
		name, _ := filepath.Rel(t.Run.Dir, to) // it is in there
		kept = append(kept, filepath.ToSlash(name))
	}
	return kept
}

func copyDurably(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := journal.MkdirAll(filepath.Dir(to)); err != nil {
		return err
	}
	return journal.WriteFile(to, data, 0o600)
}
