package ledger_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newProject(t *testing.T) runs.Run {
	return runs.Current(project.Project{Root: t.TempDir(), Dir: filepath.Join(t.TempDir(), "run")})
}

func open(t *testing.T, run runs.Run) *ledger.Ledger {
	t.Helper()
	l, err := ledger.Open(run)
	must(t, err)
	return l
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	must(t, os.WriteFile(path, data, 0o600))
}

func toJSON(state *rules.State) string {
	data, _ := json.Marshal(state)
	return string(data)
}

// turn is the records of one turn. Folded in another order, they give another state.
func turn(name string) []rules.Record {
	return []rules.Record{
		{Entry: &protocol.Entry{Launch: &protocol.Launch{Name: name, Role: protocol.RoleParticipant}}},
		{Entry: &protocol.Entry{Agent: &protocol.Process{PID: 2}}},
		{Post: &protocol.Post{From: name, Kind: protocol.Say, Text: "text"}},
		{Entry: &protocol.Entry{TurnEnd: &protocol.TurnEnd{Outcome: protocol.OutcomePosted, Seconds: 0.1}}},
		{Entry: &protocol.Entry{Launch: &protocol.Launch{Name: name, Role: protocol.RoleParticipant}}},
		{Entry: &protocol.Entry{TurnEnd: &protocol.TurnEnd{Outcome: protocol.OutcomeSilent}}},
	}
}

// takeTurns has each name post once, closes the ledger and returns the state.
func takeTurns(t *testing.T, run runs.Run, names ...string) string {
	l := open(t, run)
	must(t, l.Record(protocol.Entry{Daemon: &protocol.Process{PID: 41}}))
	for _, name := range names {
		for _, record := range turn(name) {
			must(t, l.Store(record))
		}
	}
	must(t, l.Close())
	return toJSON(l.State)
}

func wantState(t *testing.T, run runs.Run, want string) {
	t.Helper()
	state, err := ledger.Read(run)
	must(t, err)
	if got := toJSON(state); got != want {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
}

func wantRefusal(t *testing.T, run runs.Run, want string) {
	t.Helper()
	before := read(t, run.ThreadPath())
	_, readErr := ledger.Read(run)
	_, openErr := ledger.Open(run)
	_, againErr := ledger.Open(run) // a refusal must give the lock back
	for _, err := range []error{readErr, openErr, againErr} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if !bytes.Equal(read(t, run.ThreadPath()), before) {
		t.Error("the thread was changed")
	}
}

func TestReadingARunThatNeverStartedMakesNothing(t *testing.T) {
	p := newProject(t)
	wantState(t, p, toJSON(rules.New()))
	if _, err := os.Stat(p.Dir); err == nil {
		t.Error("the run's folder was made")
	}
}

func TestLostStaleOrForeignStateIsRebuilt(t *testing.T) {
	p, other := newProject(t), newProject(t)
	takeTurns(t, other, "x", "y")
	takeTurns(t, p, "a", "b")
	stale := read(t, p.StatePath())
	want := takeTurns(t, p, "c", "a")
	for _, cache := range [][]byte{stale, read(t, other.StatePath()), nil, []byte("null"), []byte(`{"format":1,"threadBytes":-5}`)} {
		write(t, p.StatePath(), cache)
		wantState(t, p, want)
	}
	must(t, os.Remove(p.StatePath()))
	wantState(t, p, want)
	must(t, open(t, p).Close())
	var saved struct{ PID, Seq int }
	if err := json.Unmarshal(read(t, p.StatePath()), &saved); err != nil || saved.PID != 41 || saved.Seq != 4 {
		t.Errorf("saved %+v: %v", saved, err)
	}
}

func TestStateCorruptAtAnyByteIsRebuilt(t *testing.T) {
	p := newProject(t)
	want := takeTurns(t, p, "a", "b")
	good := read(t, p.StatePath())
	for i := range good {
		bad := bytes.Clone(good)
		bad[i] ^= 1
		write(t, p.StatePath(), bad)
		wantState(t, p, want)
	}
}

func TestDamageIsFoundOnlyWhereTheThreadIsRead(t *testing.T) {
	p := newProject(t)
	want := takeTurns(t, p, strings.Fields("a b a b a b a b a b")...)
	write(t, p.ThreadPath(), bytes.Replace(read(t, p.ThreadPath()), []byte(`{"seq":2,`), []byte(`?"seq":2,`), 1))
	wantState(t, p, want) // start-up reads nothing that state.json covers
	if _, err := ledger.Posts(p, 0, 10); err == nil {
		t.Error("the damaged post was read")
	}
	must(t, os.Remove(p.StatePath()))
	wantRefusal(t, p, p.ThreadPath()+":2: damaged record")
}

func TestMissingPostsAreReported(t *testing.T) {
	p := newProject(t)
	takeTurns(t, p, "a", "b", "c")
	lines := bytes.SplitAfter(read(t, p.ThreadPath()), []byte("\n"))
	write(t, p.ThreadPath(), append(bytes.Clone(lines[0]), lines[2]...))
	wantRefusal(t, p, p.ThreadPath()+":2: damaged record (its seq is 3, not 2)")
	write(t, p.ThreadPath(), lines[0])
	wantRefusal(t, p, p.ThreadPath()+" ends at post 1, but the run had reached post 3")
}

func TestRunGoesOnAfterTornLines(t *testing.T) {
	p := newProject(t)
	want := takeTurns(t, p, "a")
	write(t, p.ThreadPath(), append(read(t, p.ThreadPath()), `{"seq":2,"fr`...))
	write(t, p.JournalPath(), append(read(t, p.JournalPath()), `{"ts`...))
	wantState(t, p, want)
	want = takeTurns(t, p, "b")
	must(t, os.Remove(p.StatePath()))
	wantState(t, p, want)
}

func TestNewerFormatIsRefused(t *testing.T) {
	p := newProject(t)
	takeTurns(t, p, "a")
	for _, path := range []string{p.StatePath(), p.JournalPath()} {
		write(t, path, bytes.Replace(read(t, path), []byte(`"format":1`), []byte(`"format":2`), 1))
		wantRefusal(t, p, path+" has format 2, and this AutoDev reads up to format 1")
		must(t, os.RemoveAll(p.StatePath()))
	}
}

func TestRunHasOneWriter(t *testing.T) {
	p := newProject(t)
	l := open(t, p)
	_, openErr := ledger.Open(p)
	_, lockErr := ledger.Lock(p)
	if !errors.Is(openErr, ledger.ErrLocked) || !errors.Is(lockErr, ledger.ErrLocked) {
		t.Errorf("got %v and %v", openErr, lockErr)
	}
	must(t, l.Close())
	must(t, open(t, p).Close())
}

func TestRequestCarriedOutBeforeACrashIsNotSeenAgain(t *testing.T) {
	p := newProject(t)
	l, inbox := open(t, p), p.Inbox()
	request, err := inbox.Put(protocol.Request{Kind: protocol.RequestMessage, Text: "once"})
	must(t, err)
	record, err := l.State.Carry(request)
	must(t, err)
	must(t, errors.Join(l.Store(record), l.Close()))
	must(t, open(t, p).Close())
	if left, _, err := inbox.List(); err != nil || len(left) > 0 {
		t.Errorf("the inbox holds %v: %v", left, err)
	}
}

func TestPostIsStoredWithSixFieldsAndCopiedToTheFeed(t *testing.T) {
	p := newProject(t)
	takeTurns(t, p, "a", "b", "c")
	if want := `{"seq":1,"from":"a","kind":"say","text":"text","handoff":null,"ts":"`; !bytes.HasPrefix(read(t, p.ThreadPath()), []byte(want)) {
		t.Errorf("the thread is %s", read(t, p.ThreadPath()))
	}
	if !bytes.Contains(read(t, p.FeedPath()), []byte(`"type":"post","from":"b","text":"text","post":2`)) {
		t.Errorf("the feed is %s", read(t, p.FeedPath()))
	}
	if posts, err := ledger.PostsAt(p, 3, 1); err != nil || len(posts) != 2 || posts[0].From != "c" || posts[1].From != "a" {
		t.Errorf("got %v, %v", posts, err)
	}
	if _, err := ledger.PostsAt(p, 4); err == nil {
		t.Error("a fourth post was found")
	}
}

func TestReaderBesideTheWriterSeesOnlyStatesThatTheWriterHad(t *testing.T) {
	p := newProject(t)
	l := open(t, p)
	had := map[string]bool{toJSON(l.State): true}
	finished := make(chan error, 1)
	go func() {
		var err error
		for range 60 {
			for _, record := range turn("a") {
				err = errors.Join(err, l.Store(record))
				had[toJSON(l.State)] = true
			}
		}
		finished <- errors.Join(err, l.Close())
	}()
	seen := map[string]error{}
	for len(finished) == 0 {
		state, err := ledger.Read(p)
		seen[toJSON(state)] = errors.Join(seen[toJSON(state)], err)
	}
	must(t, <-finished)
	for state, err := range seen {
		if err != nil || !had[state] {
			t.Fatalf("the reader saw %s: %v", state, err)
		}
	}
}

func TestTheExaminersQuestionsAreMasked(t *testing.T) {
	const value = "an-opaque-value"
	run := newProject(t)
	l := open(t, run)
	defer l.Close()
	l.Secrets.LearnEnv([]string{"SHOP_TOKEN=" + value})
	question := protocol.Assumption{Text: "Use " + value + "?", Assumed: value, Options: []string{value, "No"}}
	must(t, l.Record(protocol.Entry{Exam: &protocol.Exam{Questions: []protocol.Assumption{question}}}))
	if stored := string(read(t, run.JournalPath())); strings.Count(stored, "[withheld]") != 3 || strings.Contains(stored, value) {
		t.Errorf("the journal has %s", stored)
	}
}

func TestWhatQuotesAFailedCheckIsMasked(t *testing.T) {
	const value = "an-opaque-value"
	run := newProject(t)
	l := open(t, run)
	defer l.Close()
	l.Secrets.LearnEnv([]string{"SHOP_TOKEN=" + value})
	problem := "printed " + value
	must(t, l.Record(protocol.Entry{Checks: &protocol.ChecksRun{Results: []protocol.CheckResult{{Problem: problem}}, Question: problem, Refusal: problem}}))
	if stored := string(read(t, run.JournalPath())); strings.Count(stored, "[withheld]") != 3 || strings.Contains(stored, value) {
		t.Errorf("the journal has %s", stored)
	}
}
