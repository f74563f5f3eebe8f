package control_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/review"
)

func TestWhatIsCancelledInTimeChangesNothing(t *testing.T) {
	f := newCheckpointed(t, "one", "two")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, restoreErr := review.Restore(cancelled, f.Run, protocol.RestoreTarget{}, "")
	_, archiveErr := f.NewRun(cancelled)
	if !errors.Is(restoreErr, context.Canceled) || !errors.Is(archiveErr, context.Canceled) {
		t.Errorf("got %v and %v", restoreErr, archiveErr)
	}
	content, _ := os.ReadFile(filepath.Join(f.Project.Root, "a"))
	if _, err := os.Stat(f.ThreadPath()); err != nil || string(content) != "two" {
		t.Errorf("the thread: %v; the file holds %q", err, content)
	}
}

func TestAStartThatTheBudgetWouldPauseIsRefused(t *testing.T) {
	f := newCheckpointed(t, "one", "two")
	f.write("config.json", `{"maxCostUsd": 1}`)
	files, err := f.Project.Files()
	f.must(errors.Join(err, f.Confirm(files)))
	f.store(protocol.Entry{Launch: &protocol.Launch{Name: "builder"}}, protocol.Entry{TurnEnd: &protocol.TurnEnd{Usage: protocol.Usage{CostUSD: 2}}})
	_, err = review.Restore(t.Context(), f.Run, protocol.RestoreTarget{}, "")
	f.must(err)
	if _, err := f.Start(t.Context()); err == nil || !strings.Contains(err.Error(), "raise maxCostUsd") {
		t.Errorf("got %v", err)
	}
}
