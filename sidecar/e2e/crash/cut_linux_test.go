package crash

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
)

// Every cut is recovered from in this process, and one by a daemon that then finishes the run.
func TestTheRunSurvivesALogCutAtEachByteOfItsLastRecord(t *testing.T) {
	for _, name := range []string{"thread.jsonl", "journal.jsonl", "events.jsonl"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scriptConfig)
			w.put(protocol.Request{Kind: protocol.RequestResume})
			if w.live("first start", newDisk(), &afterWrite{log: name}) != killed {
				t.Fatal("the log was not written")
			}
			path := filepath.Join(w.Dir, name)
			left := map[string]string{}
			for _, file := range []string{w.ThreadPath(), w.JournalPath(), w.FeedPath(), w.StatePath()} {
				left[file] = read(file)
			}
			cutAt := func(size int) {
				for file, content := range left {
					w.write(file, content)
				}
				w.must(os.Truncate(path, int64(size)))
			}

			whole := left[path]
			start := strings.LastIndex(strings.TrimSuffix(whole, "\n"), "\n") + 1
			cutAt(start)
			want := w.stateText()
			for size := start; size < len(whole); size++ {
				cutAt(size)
				if got := w.stateText(); got != want {
					t.Fatalf("cut at %d, the state is\n%s\nand not\n%s", size, got, want)
				}
				w.verifyAppend(path, whole[:start])
			}
			cutAt((start + len(whole)) / 2)
			w.play(&watcher{})
			w.verify()
		})
	}
}

// verifyAppend checks that the logs take new records, and that those follow the whole ones.
func (w *world) verifyAppend(path, whole string) {
	l, err := ledger.Open(w.Run)
	w.must(err)
	_, err = l.Post(protocol.Post{From: protocol.User, Kind: protocol.Say, Text: "Go on."})
	w.must(errors.Join(err, l.Close(), ledger.Verify(w.Run)))
	if added, kept := strings.CutPrefix(read(path), whole); !kept || strings.Count(added, "\n") != 1 || !json.Valid([]byte(added)) {
		w.Fatalf("after the whole records comes %q", added)
	}
}

// afterWrite kills the daemon just after it has written the first post, or else
// the first record after that post, to a log.
type afterWrite struct {
	log     string
	written bool
}

func (a *afterWrite) faultAt(s step) fault {
	if a.written {
		return killed
	}
	a.written = s.op == opWrite && filepath.Base(s.file) == a.log && (a.log == "thread.jsonl" || s.stretch == "after built")
	return noFault
}

func (*afterWrite) doneBefore(string) bool { return false }
