package tend

import (
	"fmt"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
)

const (
	maxReruns = 3
	// rerunPatience is how long a rerun has to show, before its request counts as lost.
	rerunPatience = 10 * time.Minute
	// notesInRound and roundBytes keep a round within one post. The rest wait for the next round.
	notesInRound = 30
	roundBytes   = protocol.MaxPostBytes / 2
	// checkPatience is how long a failure waits for the checks that still run, and silence for any to report.
	checkPatience = time.Hour
	// longestCheck is GitHub's own limit on a job.
	longestCheck = 6 * time.Hour
)

// facts are what the run and the forge say at one moment.
type facts struct {
	now    time.Time
	config protocol.Config
	// done is the seq of the accepted done, while the run is completed. news is the number of the last that it has had.
	done int64
	news int

	pull forge.Pull
	// tip is the branch's commit. The pull request may lag behind it.
	tip string
	// stackedOn is where the pull request under this one went, once that has merged.
	stackedOn string
	notes     []forge.Note
	// access is that of each author of a note that has not been heard.
	access map[string]forge.Access
	checks []forge.Check
	// logs has the log of each new failure by its ID, and baseLogs those of the base's failures by name.
	logs, baseLogs map[string]string
	// baseTip is set if the branch cannot be merged into it, and conflicts says where.
	baseTip   string
	conflicts []string
}

// move is what to do next.
type move struct {
	kind moveKind
	// alerts has the user told of where a rest leaves things, unless they have been.
	alerts bool
	// check is the one to rerun, and gate what the run is reopened for, if not for its round.
	check forge.Check
	gate  *round
}

type moveKind string

const (
	toRest     moveKind = "rest"
	toCommit   moveKind = "commit"
	toPush     moveKind = "push"
	toOpen     moveKind = "open"
	toRetarget moveKind = "retarget"
	toReply    moveKind = "reply"
	toRerun    moveKind = "rerun"
	toReopen   moveKind = "reopen"
)

func (t *tending) rest(state protocol.PullState, format string, args ...any) move {
	t.State, t.Reason = state, fmt.Sprintf(format, args...)
	return move{kind: toRest, alerts: state.Over() || state == protocol.PullGreen || state == protocol.PullBlocked}
}

// decide makes t what is to be stored, and gives what is then to be done. It has no disk, clock or network.
func (t *tending) decide(f facts) move {
	isOpen := t.Number != 0
	t.Replies = slices.DeleteFunc(slices.Clone(t.Replies), func(r reply) bool {
		return slices.ContainsFunc(f.notes, func(n forge.Note) bool { return f.isOwn(n) && n.Mark == r.Mark })
	})
	switch {
	case f.pull.Merged:
		return t.rest(protocol.PullMerged, "The pull request is merged.")
	case f.pull.Closed:
		return t.rest(protocol.PullClosed, "The pull request was closed without a merge.")
	case t.expired(f.now):
		return t.rest(protocol.PullLeft, "The pull request has been tended for as long as tendHours allows.")
	}
	switch t.Draft = f.pull.Draft; {
	case isOpen && !t.isAt(f.tip):
		return t.taken()
	case t.Pushing != nil:
		return move{kind: toPush}
	case f.stackedOn != "" && f.stackedOn != f.pull.Base && f.pull.Base == t.Base:
		return move{kind: toRetarget}
	case f.done == 0 && !isOpen:
		return t.rest(protocol.PullUnopened, "The pull request is opened once the run completes.")
	case f.done == 0:
		return t.rest(protocol.PullFixing, "The pull request waits for the run to complete again.")
	case t.Round != nil && f.news < t.Round.News.Number:
		return t.reopen()
	case f.done == t.Refused:
		return move{kind: toRest}
	case f.done != t.Done:
		return move{kind: toCommit}
	case !isOpen:
		return move{kind: toOpen}
	case len(t.Replies) > 0:
		return move{kind: toReply}
	case f.pull.Head != t.Head:
		return t.rest(protocol.PullPending, "The pull request has yet to show %.7s.", t.Head)
	}
	return t.respond(f)
}

func (t *tending) taken() move {
	return t.rest(protocol.PullLeft, "Someone else has pushed to %s, so AutoDev leaves the pull request to them.", t.Branch)
}

func (t *tending) reopen() move {
	t.State, t.Reason = protocol.PullFixing, "The pull request goes back to the team."
	return move{kind: toReopen}
}

// begin has the run reopened with a new round.
func (t *tending) begin(r round, news int) move {
	r.News.Number = news + 1
	t.Round, t.Rounds, t.GreenSince = &r, t.Rounds+1, protocol.Time{}
	return t.reopen()
}

// isOwn tells AutoDev's replies from what the user writes on the same login. Anyone can copy a mark.
func (f facts) isOwn(n forge.Note) bool { return n.Mark != "" && n.Author.Login == f.pull.Author }

// unheard lists the notes that say something, and that no round has had.
func (t *tending) unheard(f facts) []forge.Note {
	return slices.DeleteFunc(slices.Clone(f.notes), func(n forge.Note) bool {
		return n.Text == "" || f.isOwn(n) || slices.Contains(t.Heard, n.ID)
	})
}

// respond is decide for a pull request that has all the run's work.
func (t *tending) respond(f facts) move {
	var news roundFacts
	for _, c := range t.newFailures(f) {
		base, fails := f.baseLogs[c.Name]
		onBase := fails && sameFailure(f.logs[c.ID], base)
		t.note(c, func(x *failure) { x.Known, x.OnBase = x.Known || !onBase, onBase && !x.Known })
		if !onBase {
			news.Failures = append(news.Failures, failedCheck{c.Name, f.logs[c.ID]})
		}
	}
	next := round{News: protocol.PullNews{Base: f.baseTip}, Conflicts: f.conflicts}
	for _, n := range t.unheard(f) {
		if f.access[n.Author.Login] == forge.Writes && len(news.Notes) < notesInRound && len(render("round.md", news)) < roundBytes {
			news.Notes, t.Heard = append(news.Notes, n), append(slices.Clip(t.Heard), n.ID)
			if !slices.Contains(next.Threads, n.Thread) {
				next.Threads = append(next.Threads, n.Thread)
			}
		}
	}
	if len(news.Failures)+len(news.Notes) > 0 || f.baseTip != "" {
		news.Head, news.Merged, news.Conflicts = t.Head, f.baseTip, f.conflicts
		next.Text = render("round.md", news)
		return t.begin(next, f.news)
	}
	r := t.results(f)
	for _, c := range r.failed {
		// The team has seen it, and changed nothing, or else it never ran to its end.
		if x := t.Failures[c.Name]; len(r.running) == 0 && c.Job != 0 && !x.OnBase && !x.Final && x.Reruns < maxReruns {
			t.note(c, func(x *failure) { x.Reruns, x.Replaced, x.Asked = x.Reruns+1, c.ID, protocol.At(f.now) })
			return move{kind: toRerun, check: c}
		}
	}
	return t.outcome(f, r)
}
