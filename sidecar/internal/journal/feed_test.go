package journal

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
)

func emit(t *testing.T, path string, count int, text string) {
	feed, err := OpenFeed(path, strings.Clone)
	must(t, err)
	for range count {
		feed.Emit(protocol.Event{Type: protocol.EventNote, Text: text})
	}
	must(t, feed.Close())
}

func wantEvents(t *testing.T, path string, after int64, want ...int64) {
	t.Helper()
	var got []int64
	must(t, ReadEvents(path, after, func(event protocol.Event) bool {
		got = append(got, event.Seq)
		return true
	}))
	if !slices.Equal(got, want) {
		t.Errorf("after %d: got %v, want %v", after, got, want)
	}
}

// rotate moves the feed's newest file aside, as rotation on that day of January would.
func rotate(t *testing.T, path, day string) {
	must(t, os.Rename(path, strings.TrimSuffix(path, ".jsonl")+"-2026-01-"+day+"T09-30-00.000.jsonl"))
}

func TestFeedRotatesAndReadsAsOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	emit(t, path, 12, strings.Repeat("x", 1<<20))
	if files := feedFiles(path); len(files) != 2 {
		t.Fatalf("the feed is in %v", files)
	}
	wantEvents(t, path, 7, 8, 9, 10, 11, 12)
}

func TestFeedNumbersOnAfterACrashInMidRotation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	emit(t, path, 2, "")
	rotate(t, path, "01")
	emit(t, path, 1, "")
	wantEvents(t, path, 0, 1, 2, 3)
}

func TestRotationDuringAReadLosesNoEvent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.jsonl")
	emit(t, path, 1, "")
	rotate(t, path, "01")
	emit(t, path, 1, "")
	var got []int64
	must(t, ReadEvents(path, 0, func(event protocol.Event) bool {
		if got = append(got, event.Seq); event.Seq == 1 {
			rotate(t, path, "02")
			emit(t, path, 2, "")
		}
		return event.Seq < 3
	}))
	if !slices.Equal(got, []int64{1, 2, 3}) {
		t.Errorf("got %v", got)
	}
}

func TestFeedGoesOnAfterALineTornAtAnyByte(t *testing.T) {
	last := line(2, "two")
	for n := range len(last) {
		path := logWith(t, line(1, "one")+last[:n])
		wantEvents(t, path, 0, 1)
		emit(t, path, 2, "")
		wantEvents(t, path, 0, 1, 2, 3)
	}
}

func TestDamageInTheFeedCostsOnlyItsLine(t *testing.T) {
	path := logWith(t, line(1, "")+strings.Repeat("\x00", 500)+"\n"+line(3, "")+"{\"seq\":4,\x00\x00}\n")
	emit(t, path, 1, "")
	wantEvents(t, path, 0, 1, 3, 4)
}
