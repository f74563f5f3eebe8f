package tend

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/runs"
)

// tending is all that is stored of a pull request. What is about to be done is stored before it is done.
type tending struct {
	protocol.PullView
	// Base is the branch that the pull request is for.
	Base string `json:"base,omitzero"`
	// Done is the seq of the last done whose work is at Head, and Refused that of one which cannot be pushed.
	Done    int64 `json:"done,omitzero"`
	Refused int64 `json:"refused,omitzero"`
	// Title and Summary are for the description.
	Title   string `json:"title,omitzero"`
	Summary string `json:"summary,omitzero"`

	Pushing *push   `json:"pushing,omitzero"`
	Round   *round  `json:"round,omitzero"`
	Replies []reply `json:"replies,omitzero"`
	// Heard holds the ID of each note that has been in a round.
	Heard []string `json:"heard,omitzero"`

	// Pushed, Failures and GreenSince are of Head. Failures are by the check's name.
	Pushed     protocol.Time      `json:"pushed,omitzero"`
	Failures   map[string]failure `json:"failures,omitzero"`
	GreenSince protocol.Time      `json:"greenSince,omitzero"`

	// Told identifies each thing that the user has been alerted to.
	Told []string `json:"told,omitzero"`
	// FailingSince is when the steps that have failed in a row began, and NotBefore the end of a rate limit.
	FailingSince protocol.Time `json:"troubled,omitzero"`
	NotBefore    protocol.Time `json:"notBefore,omitzero"`
}

// push is accepted work on its way to the branch. Commit is Head if the work changes nothing.
type push struct {
	Commit  string `json:"commit"`
	Done    int64  `json:"done"`
	Summary string `json:"summary"`
}

// round is one reopening of the run.
type round struct {
	News protocol.PullNews `json:"news"`
	Text string            `json:"text"`
	// Threads are those that are owed an answer.
	Threads []int64 `json:"threads,omitzero"`
	// Conflicts are the paths that the merge of News.Base leaves to the team.
	Conflicts []string `json:"conflicts,omitzero"`
}

type reply struct {
	Thread int64  `json:"thread"`
	Mark   string `json:"mark"`
	Text   string `json:"text"`
}

// failure is what has been done about a check that fails.
type failure struct {
	// Known means that the team has seen its log, and OnBase that the base fails the same way.
	Known  bool `json:"known,omitzero"`
	OnBase bool `json:"onBase,omitzero"`
	// Reruns counts the times that it was run again. Replaced is the ID of the last such result, and Asked when that was.
	Reruns   int           `json:"reruns,omitzero"`
	Replaced string        `json:"replaced,omitzero"`
	Asked    protocol.Time `json:"asked,omitzero"`
	// Final means that the forge refuses to run it again.
	Final bool `json:"final,omitzero"`
}

// awaits reports whether a result has been run again, and is listed only until the next one is.
func (x failure) awaits(check forge.Check, now time.Time) bool {
	return x.Replaced == check.ID && !x.Final && now.Sub(x.Asked.Time) < rerunPatience
}

func load(run runs.Run) (tending, error) {
	t, err := journal.Load[tending](run.PullPath())
	if errors.Is(err, fs.ErrNotExist) {
		return tending{PullView: protocol.PullView{State: protocol.PullUnopened}}, nil
	}
	return t, err
}

// pushed notes that the branch has what was on its way.
func (t *tending) pushed(now time.Time) {
	sent := *t.Pushing
	answer := fmt.Sprintf("Nothing was changed for this; the branch is still at %s.", sent.Commit)
	if sent.Commit != t.Head {
		answer = fmt.Sprintf("Addressed in %s.", sent.Commit)
		t.Head, t.Pushed, t.Failures, t.GreenSince = sent.Commit, protocol.At(now), nil, protocol.Time{}
	}
	if t.Round != nil {
		for _, thread := range t.Round.Threads {
			mark := fmt.Sprintf("%d/%d", t.Round.News.Number, thread)
			t.Replies = append(slices.Clip(t.Replies), reply{thread, mark, replyText(answer, sent.Summary)})
		}
	}
	t.Done, t.Summary, t.Pushing, t.Round = sent.Done, sent.Summary, nil, nil
}

// opened notes that the forge has the pull request.
func (t *tending) opened(pull forge.Pull, f facts) {
	t.Number, t.URL, t.Base = pull.Number, pull.URL, pull.Base
	t.Pushed, t.Until = protocol.At(f.now), protocol.At(f.now.Add(tendingTime(f.config)))
}

func (t *tending) expired(now time.Time) bool { return !t.Until.IsZero() && !now.Before(t.Until.Time) }

// isAt reports whether a branch with this tip holds nothing but what AutoDev has sent.
func (t *tending) isAt(tip string) bool {
	return tip == t.Head || t.Pushing != nil && tip == t.Pushing.Commit
}

func tendingTime(config protocol.Config) time.Duration {
	return time.Duration(config.TendHours * float64(time.Hour))
}

func pollInterval(config protocol.Config) time.Duration {
	return time.Duration(config.TendPollSec * float64(time.Second))
}
