package control

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
)

const checkpointedRun = "run"

// newCheckpointed is a run whose checkpoints, from 0 on, have these contents in the file "a".
func newCheckpointed(t *testing.T, contents ...string) *fixture {
	t.Helper()
	f := newFixture(t)
	f.write("config.json", "{}")
	checkout, err := f.openCheckout(t.Context())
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
	preview, err := f.PreviewRestore(t.Context(), protocol.RestoreTarget{})
	f.must(err)
	f.edit("typed meanwhile")
	_, err = f.Restore(t.Context(), preview.RestoreTarget, preview.Digest)
	if content, _ := os.ReadFile(filepath.Join(f.Project.Root, "a")); !errors.Is(err, ErrStalePreview) || string(content) != "typed meanwhile" {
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
	_, err = f.Restore(t.Context(), protocol.RestoreTarget{}, "")
	f.must(err)
	state, err := ledger.Read(f.Run.Run)
	f.must(err)
	if state.HoldsBaseline() || state.Cause != protocol.CauseUser {
		t.Errorf("the run is still held: %+v", state.StatusChange)
	}
}

func TestUsersPostStandsForTheCheckpointBeforeIt(t *testing.T) {
	f := newCheckpointed(t, "one", "two")
	f.store(protocol.Post{From: protocol.User, Kind: protocol.Say, Text: "Hello."})
	if preview, err := f.PreviewRestore(t.Context(), protocol.RestoreTarget{Seq: 2}); err != nil || preview.Seq != 1 {
		t.Errorf("got %+v, %v", preview, err)
	}
}

func TestBothSidesOfADiffCanBeReadUnlessTooLarge(t *testing.T) {
	f := newCheckpointed(t, "text", "bi\x00nary", strings.Repeat("x", maxShownBytes+1))
	first, err := f.Diff(t.Context(), protocol.DiffParams{Seq: 1})
	f.must(err)
	second, err := f.Diff(t.Context(), protocol.DiffParams{Seq: 2})
	f.must(err)
	for version, want := range map[protocol.FileVersion]struct{ data, omitted string }{
		{}:                    {},
		first.Files[0].Before: {data: "text"},
		first.Files[0].After:  {"bi\x00nary", protocol.OmittedBinary},
		second.Files[0].After: {omitted: protocol.OmittedLarge},
	} {
		if got, err := f.FileContent(t.Context(), version); err != nil || string(got.Data) != want.data || got.Omitted != want.omitted {
			t.Errorf("got %.20q, %q, %v; want %+v", got.Data, got.Omitted, err, want)
		}
	}
}

func TestCreditedDiffSpansTheCheckpointsSinceTheLastCredit(t *testing.T) {
	f := newCheckpointed(t, "one", "two", "three")
	for credited, want := range map[bool]string{false: "-two", true: "-one"} {
		diff, err := f.Diff(t.Context(), protocol.DiffParams{Seq: 2, Credited: credited, Patch: true})
		f.must(err)
		if patch := diff.Files[0].Patch; !strings.Contains(patch, want) {
			t.Errorf("credited is %t: got %s", credited, patch)
		}
	}
}
