package control_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/workspace"
)

const checkpointedRun = "run"

// newCheckpointed is a run whose checkpoints, from 0 on, have these contents in the file "a".
func newCheckpointed(t *testing.T, contents ...string) *fixture {
	t.Helper()
	f := newFixture(t)
	f.write("config.json", "{}")
	checkout, err := workspace.OpenCheckout(t.Context(), f.Run.Run, protocol.DefaultConfig())
	f.must(err)
	for seq, content := range contents {
		f.edit(content)
		snapshot, err := checkout.Snapshot(t.Context())
		f.must(err)
		f.must(checkout.Keep(t.Context(), checkpointedRun, int64(seq), snapshot))
		if seq == 0 {
			f.store(protocol.Entry{Begin: &protocol.Begin{Run: checkpointedRun, Base: snapshot}})
		} else {
			f.store(protocol.Post{From: "builder", Kind: protocol.Say, Text: "Edited.", Snapshot: snapshot, Checkpoint: true})
		}
	}
	return f
}

func (f *fixture) edit(content string) {
	f.t.Helper()
	f.must(os.WriteFile(filepath.Join(f.Project.Root, "a"), []byte(content), 0o600))
}

func TestRestoreMakesOnlyTheChangesThatWerePreviewed(t *testing.T) {
	f := newCheckpointed(t, "one", "two")
	preview, err := review.PreviewRestore(t.Context(), f.Run, protocol.RestoreTarget{})
	f.must(err)
	f.edit("typed meanwhile")
	_, err = review.Restore(t.Context(), f.Run, preview.RestoreTarget, preview.Digest)
	if content, _ := os.ReadFile(filepath.Join(f.Project.Root, "a")); !errors.Is(err, control.ErrStalePreview) || string(content) != "typed meanwhile" {
		t.Errorf("got %v, and the file holds %q", err, content)
	}
}

func TestHalfARestorePausesTheRunUntilItIsFinished(t *testing.T) {
	f := newCheckpointed(t, "one", "two")
	f.edit("one")
	f.store(protocol.Entry{Restoring: &protocol.Restoring{}})
	view, err := f.Status()
	f.must(err)
	if view.Status != protocol.Paused || view.Next != "autodev restore 0" {
		t.Errorf("the status is %s, and next is %q", view.Status, view.Next)
	}
	_, err = review.Restore(t.Context(), f.Run, protocol.RestoreTarget{}, "")
	f.must(err)
	state, err := ledger.Read(f.Run.Run)
	f.must(err)
	if state.HoldsBaseline() || state.Cause != protocol.CauseUser {
		t.Errorf("the run is still held: %+v", state.StatusChange)
	}
}

func TestARestoreUnderWayHasNotStoppedHalfway(t *testing.T) {
	f := newCheckpointed(t, "one", "two")
	f.store(protocol.Entry{Restoring: &protocol.Restoring{}})
	lock, err := ledger.Lock(f.Run.Run)
	f.must(err)
	if _, err := f.Start(t.Context()); err == nil || !strings.Contains(err.Error(), "being restored") {
		t.Errorf("a start got %v", err)
	}
	var reasons []string
	seenBoth := errors.New("seen both")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	err = follow.Own(f.Run).Subscribe(ctx, protocol.SubscribeParams{}, func(update protocol.Update) error {
		if reasons = append(reasons, update.View.Reason); len(reasons) == 2 {
			return seenBoth
		}
		return lock.Close() // as its death would, which writes nothing
	})
	if !errors.Is(err, seenBoth) || reasons[0] != "The files are being restored." || !strings.Contains(reasons[1], "stopped halfway") {
		t.Errorf("got %q, %v", reasons, err)
	}
}

func TestUsersPostStandsForTheCheckpointBeforeIt(t *testing.T) {
	f := newCheckpointed(t, "one", "two")
	f.store(protocol.Post{From: protocol.User, Kind: protocol.Say, Text: "Hello."})
	if preview, err := review.PreviewRestore(t.Context(), f.Run, protocol.RestoreTarget{Seq: 2}); err != nil || preview.Seq != 1 {
		t.Errorf("got %+v, %v", preview, err)
	}
}

func TestBothSidesOfADiffCanBeReadUnlessTooLarge(t *testing.T) {
	f := newCheckpointed(t, "text", "bi\x00nary", strings.Repeat("x", 4<<20+1))
	first, err := review.Diff(t.Context(), follow.Own(f.Run), protocol.DiffParams{Seq: 1})
	f.must(err)
	second, err := review.Diff(t.Context(), follow.Own(f.Run), protocol.DiffParams{Seq: 2})
	f.must(err)
	for version, want := range map[protocol.FileVersion]struct{ data, omitted string }{
		{}:                    {},
		first.Files[0].Before: {data: "text"},
		first.Files[0].After:  {"bi\x00nary", protocol.OmittedBinary},
		second.Files[0].After: {omitted: protocol.OmittedLarge},
	} {
		if got, err := review.FileContent(t.Context(), follow.Own(f.Run), version); err != nil || string(got.Data) != want.data || got.Omitted != want.omitted {
			t.Errorf("got %.20q, %q, %v; want %+v", got.Data, got.Omitted, err, want)
		}
	}
}

func TestCreditedDiffSpansTheCheckpointsSinceTheLastCredit(t *testing.T) {
	f := newCheckpointed(t, "one", "two", "three")
	for credited, want := range map[bool]string{false: "-two", true: "-one"} {
		diff, err := review.Diff(t.Context(), follow.Own(f.Run), protocol.DiffParams{Seq: 2, Credited: credited, Patch: true})
		f.must(err)
		if patch := diff.Files[0].Patch; !strings.Contains(patch, want) {
			t.Errorf("credited is %t: got %s", credited, patch)
		}
	}
}
