package engine_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo/repotest"
)

// BenchmarkLongThread runs the same turns on a thread of 100,000 posts and on
// one of 100, interleaved, with the sandbox and a proof on, and reports the ratios of the medians.
func BenchmarkLongThread(b *testing.B) {
	short, long := newLongScene(b, 100), newLongScene(b, 100_000)
	for b.Loop() {
		short.sample()
		long.sample()
	}
	for _, unit := range []string{"start-ms", "turn-ms", "prompt-bytes"} {
		b.ReportMetric(repotest.Median(short.samples[unit]), unit+"@100")
		b.ReportMetric(repotest.Median(long.samples[unit])/repotest.Median(short.samples[unit]), strings.Split(unit, "-")[0]+"-ratio")
	}
}

type longScene struct {
	*scene
	samples map[string][]float64
	// saved lets every sample start from the same length of thread.
	saved map[string]int64
	state string
}

func newLongScene(b *testing.B, length int64) *longScene {
	s := &longScene{scene: newScene(b, `{"maxTurns": 1000000}`), samples: map[string][]float64{}, saved: map[string]int64{}}
	s.box.Confine()
	s.examiner, s.files["config.json"] = writes(provesTwo), `{"maxTurns": 1000000}`
	s.must(s.Confirm(s.files))
	s.play(protocol.AwaitingUser, builder(func(a *actor) { a.awaitPosts(1); asks(a) }))
	s.examiner = func(a *actor) { <-a.ctx.Done() } // The user's messages launch it again, beside the turns.
	thread, journal := s.appender(s.ThreadPath()), s.appender(s.JournalPath())
	for seq := int64(3); seq <= length; seq++ {
		post := protocol.Post{Seq: seq, From: protocol.User, Kind: protocol.Say, Text: strings.Repeat("Some words. ", 30), TS: protocol.At(time.Now())}
		// Half are the user's, so that both threads fill the brief with corrections.
		if seq%2 != 0 {
			// The reviewer has never spoken, so the whole thread is new to it.
			post.From, post.Kind, post.Seen = "builder", protocol.WorkDone, seq-1
			post.Credit, post.Snapshot = protocol.CreditFiles, protocol.Snapshot{Tree: fmt.Sprintf("%012x%028x", seq, 0)}
			s.must(journal.Encode(protocol.Entry{After: seq - 1, Launch: &protocol.Launch{Name: "builder"}}))
			s.must(journal.Encode(protocol.Entry{After: seq, TurnEnd: &protocol.TurnEnd{Outcome: protocol.OutcomePosted}}))
		}
		s.must(thread.Encode(post))
	}
	s.must(errors.Join(thread.Flush(), journal.Flush()))

	l, err := ledger.Open(s.Run)
	s.must(err)
	s.must(l.Record(protocol.Entry{Rebase: &protocol.Rebase{Snapshot: l.State.Begin.Base}}))
	s.must(l.Close())
	s.state = s.read(s.StatePath())
	for _, path := range []string{s.ThreadPath(), s.JournalPath()} {
		info, err := os.Stat(path)
		s.must(err)
		s.saved[path] = info.Size()
	}
	return s
}

type appender struct {
	*bufio.Writer
	*json.Encoder
}

func (s *scene) appender(path string) appender {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	s.must(err)
	s.Cleanup(func() { file.Close() })
	buffered := bufio.NewWriter(file)
	return appender{buffered, json.NewEncoder(buffered)}
}

func (s *longScene) sample() {
	for path, size := range s.saved {
		s.must(os.Truncate(path, size))
	}
	s.must(os.WriteFile(s.StatePath(), []byte(s.state), 0o600))

	last := time.Now()
	lap := func(unit string) {
		s.samples[unit] = append(s.samples[unit], time.Since(last).Seconds()*1000)
		last = time.Now()
	}
	s.started = func() { lap("start-ms") }
	s.play(protocol.AwaitingUser,
		reviewer(func(a *actor) {
			last = time.Now()
			s.samples["prompt-bytes"] = append(s.samples["prompt-bytes"], float64(len(a.Brief)+len(a.Prompt)))
			a.use("read_thread", args{"after": 50})
			a.post("handoff", "builder")
		}),
		builder(func(a *actor) { lap("turn-ms"); asks(a) }))
}
