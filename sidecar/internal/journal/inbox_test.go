package journal

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"autodev/shared/protocol"
)

func TestInboxKeepsOrderEvenIfTheClockWentBack(t *testing.T) {
	in := Inbox{Dir: t.TempDir()}
	want := []protocol.Request{{ID: "9000000000000000000-future"}}
	must(t, os.WriteFile(in.path(want[0].ID), []byte(`{"id":"`+want[0].ID+`"}`), 0o600))
	for i := range 10 {
		request, err := in.Put(protocol.Request{Kind: protocol.RequestMessage, Text: strconv.Itoa(i)})
		must(t, err)
		want = append(want, request)
	}
	must(t, in.Remove(want[0].ID))
	if got, _, err := in.List(); err != nil || !slices.Equal(got, want[1:]) {
		t.Errorf("got %v, want %v: %v", got, want[1:], err)
	}
}

func TestMissingInboxIsEmpty(t *testing.T) {
	in := Inbox{Dir: filepath.Join(t.TempDir(), "inbox")}
	must(t, in.Remove("gone"))
	if got, malformed, err := in.List(); err != nil || len(got)+len(malformed) > 0 {
		t.Errorf("got %v, %v, %v", got, malformed, err)
	}
}

func TestMalformedRequestsAreNamedAndKept(t *testing.T) {
	in := Inbox{Dir: filepath.Join(t.TempDir(), "inbox")}
	_, err := in.Put(protocol.Request{Kind: protocol.RequestPause})
	must(t, err)
	files := map[string]string{"a.json": "{", "b.json": "", "c.json": `{"id":"other"}`, ".d.json.1.tmp": "{"}
	for name, content := range files {
		must(t, os.WriteFile(filepath.Join(in.Dir, name), []byte(content), 0o600))
	}
	requests, malformed, err := in.List()
	if err != nil || len(requests) != 1 || !slices.Equal(malformed, []string{in.path("a"), in.path("b"), in.path("c")}) {
		t.Fatalf("got %v, %v, %v", requests, malformed, err)
	}
	for _, path := range malformed {
		aside, err := in.SetAside(path)
		must(t, err)
		if contentOf(t, aside) != files[filepath.Base(path)] {
			t.Errorf("%s was changed", path)
		}
	}
	if _, malformed, _ = in.List(); len(malformed) > 0 {
		t.Errorf("%v are still listed", malformed)
	}
}

func TestWatchSignalsANewRequest(t *testing.T) {
	in := Inbox{Dir: t.TempDir()}
	changed, err := Watch(t.Context(), in.Dir)
	must(t, err)
	_, err = in.Put(protocol.Request{Kind: protocol.RequestStop})
	must(t, err)
	<-changed
	if requests, _, err := in.List(); err != nil || len(requests) != 1 {
		t.Errorf("got %v, %v", requests, err)
	}
}
