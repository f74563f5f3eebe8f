package rules_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

// TestMain fixes the seed, so that a failure repeats. -rapid.seed overrides it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true", "rapid.checks": "300"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var kinds = []protocol.Kind{protocol.Say, protocol.WorkDone, protocol.Handoff, protocol.Wait, protocol.Gate, protocol.Done}

func pick[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

func anyTeam(t *rapid.T) (team protocol.Team, names []string) {
	names = []string{"a", "b", "c", "d"}[:rapid.IntRange(1, 4).Draw(t, "size")]
	team = teamOf(names...)
	for i := range team.Participants {
		team.Participants[i].Writes = rapid.Bool().Draw(t, "writes")
	}
	return team, slices.Clip(names)
}

// sixRules is the scheduler as docs/reference/thread.md words it, read off the whole
// thread. owed is whom the user's last post is for, until they have spoken.
func sixRules(names []string, thread []protocol.Post, owed string) string {
	moves := slices.DeleteFunc(slices.Clone(thread), func(p protocol.Post) bool { return !p.ByParticipant() })
	longestSilent := func(leftOut ...string) string {
		left := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(leftOut, name) })
		for _, move := range slices.Backward(moves) {
			if len(left) > 1 {
				left = slices.DeleteFunc(left, func(name string) bool { return name == move.From })
			}
		}
		return append(left, "")[0]
	}
	worked := func(p protocol.Post) bool { return p.Kind == protocol.WorkDone && p.Credit != protocol.CreditNone }
	if owed != "" {
		return owed
	}
	if len(moves) == 0 || len(names) == 1 {
		return names[0]
	}
	if four := moves[max(len(moves)-4, 0):]; len(four) == 4 && len(names) > 2 && !slices.ContainsFunc(four, worked) {
		if a, b := four[0].From, four[1].From; a != b && four[2].From == a && four[3].From == b {
			return longestSilent(a, b)
		}
	}
	switch last := moves[len(moves)-1]; {
	case string(last.Handoff) == last.From && !worked(last):
		return longestSilent(last.From)
	case slices.Contains(names, string(last.Handoff)):
		return string(last.Handoff)
	case last.Kind == protocol.Wait:
		return last.From
	case worked(last):
		return longestSilent()
	default:
		return longestSilent(last.From)
	}
}

func TestSchedulerFollowsTheSixRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		team, names := anyTeam(t)
		team.Config.MaxTalkTurns = 1000
		r, owed := newRun(team), ""
		for range 40 {
			name := r.Schedule(team).Participant.Name
			if want := sixRules(names, r.thread, owed); name != want {
				t.Fatalf("%s speaks, want %s, after %s", name, want, toJSON(r.thread))
			}
			r.withinMaxTurns(name, protocol.RoleParticipant)
			draft := rules.Draft{Kind: pick(t, "kind", kinds...), Text: "text", Handoff: pick(t, "handoff", append(names, "", "user", "nobody")...)}
			if draft.Handoff == protocol.User {
				draft.Kind = pick(t, "kind for the user", protocol.Say, protocol.Gate, protocol.Done)
			}
			err := r.move(draft, "", rapid.Bool().Draw(t, "committed"))
			switch owed = ""; {
			case err != nil:
			case draft.Kind == protocol.Gate:
				owed, err = name, r.request(protocol.Request{Kind: pick(t, "verdict", protocol.RequestApprove, protocol.RequestDeny), Item: r.Gate.ID()})
			case r.Question != nil || rapid.IntRange(0, 7).Draw(t, "interrupts") == 7:
				to := pick(t, "to", append(names, "")...)
				if r.Question != nil && to != "" {
					to = name // a message to another would leave the question open
				}
				if owed = to; to == "" && r.Question != nil {
					owed = name
				}
				err = r.request(protocol.Request{Kind: protocol.RequestMessage, To: to, Text: "text"})
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestIndexListsTheLastEightAndAccountsForEveryMessage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := newRun(teamOf("a", "b"))
		var cursor int64
		for range rapid.IntRange(0, 6).Draw(t, "bursts") {
			from := pick(t, "from", "a", "b", protocol.User)
			for range rapid.IntRange(1, 70).Draw(t, "posts") {
				if from == "a" {
					cursor = r.Seq
				}
				r.post(protocol.Post{From: from, Kind: protocol.Say, Seen: r.Seq})
			}
		}
		counted := r.thread[cursor:max(cursor, r.Seq-8)]
		var messages []int64
		for _, post := range counted {
			if post.From == protocol.User {
				messages = append(messages, post.Seq)
			}
		}
		more := max(len(messages)-8, 0)
		want := rules.Unread{Cursor: cursor, After: cursor + int64(len(counted)), Messages: messages[more:], MoreMessages: more}
		if got := r.Unread("a"); toJSON(got) != toJSON(want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func anyRun(t *rapid.T) *run {
	team, _ := anyTeam(t)
	config := &team.Config
	config.MaxTalkTurns, config.MaxAcceptChecks = pick(t, "maxTalkTurns", 8, 3, 1), pick(t, "maxAcceptChecks", 3, 1)
	config.MaxTurns, config.MaxWaitMin = pick(t, "maxTurns", 40, 5), pick(t, "maxWaitMin", 240.0, 1)
	config.GateMode = pick(t, "gateMode", protocol.GateModeAuto, protocol.GateModeGated)
	config.Checks = pick(t, "checks", []protocol.Check{{Name: "tests"}}, nil)
	return newRun(team)
}

// anyStep takes the next step, with agents and checks doing anything at all.
func (r *run) anyStep(t *rapid.T) rules.Step {
	next := r.step()
	switch step := next.(type) {
	case rules.Speak:
		if rapid.Bool().Draw(t, "tells") {
			_ = r.tell("news")
		}
		if r.attended {
			r.anyMidTurnMessage(t)
		}
		for try := 0; try < 3 && r.Turn != nil; try++ {
			draft := rules.Draft{Kind: pick(t, "kind", kinds...), Text: "text", Handoff: pick(t, "handoff", "", "a", "b", "c", "d", "user")}
			_ = r.move(draft, pick(t, "tree", "", "v1", "v2"), pick(t, "committed", false, false, true))
		}
	case rules.RunAudit:
		_ = r.verdict(rapid.Bool().Draw(t, "accept"), pick(t, "verdict", "text", ""))
	case rules.RunChecks:
		r.finishChecks(rapid.Bool().Draw(t, "passed"))
	case rules.Sleep:
		r.now = step.Until.Time
	}
	if r.Turn != nil {
		r.end(pick(t, "outcome", protocol.OutcomeSilent, protocol.OutcomeLost))
	}
	return next
}

// anyMidTurnMessage has the speaker read a message or an answer, if it may.
func (r *run) anyMidTurnMessage(t *rapid.T) {
	request := protocol.Request{Kind: pick(t, "mid-turn", "", protocol.RequestMessage, protocol.RequestAnswer), Text: "text", To: pick(t, "to", "", "a")}
	if len(r.Notices) > 0 {
		request.Item = r.Notices[0].ID()
	}
	if r.Reach(request).Reaches == protocol.AtToolCall {
		_ = r.request(request)
	}
}

// anyRequest has the user do anything at all, or nothing.
func (r *run) anyRequest(t *rapid.T) {
	request := protocol.Request{Text: "text", To: pick(t, "to", "", "a", "b"), ForRun: rapid.Bool().Draw(t, "forRun")}
	request.Kind = pick(t, "request", "", "", "", "", "", protocol.RequestMessage, protocol.RequestApprove,
		protocol.RequestDeny, protocol.RequestAnswer, protocol.RequestHold, protocol.RequestRelease)
	if r.Gate != nil {
		request.Item = r.Gate.ID()
	} else if len(r.Notices) > 0 {
		request.Item = r.Notices[0].ID()
	}
	_ = r.request(request)
	if !r.Status.Active() {
		r.start()
	}
}

func TestRunLeftAloneStopsWithinItsBudgetAndSaysHowToGoOn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := anyRun(t)
		for range rapid.IntRange(0, 20).Draw(t, "attended") {
			r.anyStep(t)
			r.anyRequest(t)
		}
		// At most two steps, the checks and their verdict, come between launches.
		for range 3*r.team.Config.MaxTurns + 3 {
			stop, stopped := r.anyStep(t).(rules.Stop)
			if r.Launches > r.team.Config.MaxTurns {
				t.Fatalf("%d launches", r.Launches)
			}
			if stopped {
				if stop.Status.Active() || stop.Reason == "" || stop.Next == "" && stop.Status != protocol.Completed {
					t.Fatalf("stopped with %+v", stop)
				}
				return
			}
		}
		t.Fatal("the run spins")
	})
}

func TestTalkAloneStopsARunSoonAfterMaxTalkTurns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := anyRun(t)
		for r.team.Config.Checks = nil; r.Seq <= int64(r.team.Config.MaxTalkTurns)+2; {
			if _, stopped := r.step().(rules.Stop); stopped {
				return
			}
			draft := rules.Draft{Kind: pick(t, "kind", kinds[:3]...), Text: "text", Handoff: pick(t, "handoff", "", "a", "b", "c", "d")}
			if r.move(draft, "", false) != nil {
				draft.Kind = protocol.WorkDone
				if err := r.move(draft, "", false); err != nil {
					t.Fatal(err)
				}
			}
		}
		t.Fatalf("still talking after %d turns", r.Seq)
	})
}

func TestRunCompletesOnlyByAnAcceptingAuditAfterPassingChecks(t *testing.T) {
	completions := 0
	rapid.Check(t, func(t *rapid.T) {
		r := anyRun(t)
		passedAt := int64(-1)
		for range 80 {
			switch step := r.anyStep(t).(type) {
			case rules.RunChecks:
				if passedAt = -1; r.Checks.Passed() {
					passedAt = r.Seq
				}
			case rules.Stop:
				if step.Status != protocol.Completed {
					break
				}
				completions++
				review := r.thread[r.Seq-1]
				done := r.thread[review.Review.Claim-1]
				if done.Kind != protocol.Done || review.From != protocol.Audit || !review.Review.Accepted ||
					r.team.Config.Checks != nil && passedAt < done.Seq || r.Gate != nil || r.Question != nil {
					t.Fatalf("completed with checks passed at %d, after %s", passedAt, toJSON(r.thread))
				}
			}
			r.anyRequest(t)
		}
	})
	if completions == 0 {
		t.Error("no run completed, so nothing was shown")
	}
}

func TestNoRunCompletesWithAMessageUnreadOrMiscounted(t *testing.T) {
	completions := 0
	rapid.Check(t, func(t *rapid.T) {
		r := anyRun(t)
		r.attended = true
		for range 40 {
			if stop, _ := r.anyStep(t).(rules.Stop); stop.Status == protocol.Completed {
				if completions++; len(r.NotRead) > 0 {
					t.Fatalf("completed with %v unread, after %s", r.NotRead, toJSON(r.thread))
				}
			}
			for _, p := range r.team.Participants {
				unread, skipped := r.Unread(p.Name), 0
				for _, post := range r.thread[unread.Cursor:unread.After] {
					if post.From == protocol.User {
						skipped++
					}
				}
				if len(unread.Messages)+unread.MoreMessages != skipped {
					t.Fatalf("%s is told %+v of %d messages, after %s", p.Name, unread, skipped, toJSON(r.thread))
				}
			}
			r.anyRequest(t)
		}
	})
	if completions == 0 {
		t.Error("no run completed, so nothing was shown")
	}
}

func TestStateThatWentThroughJSONFoldsOnTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := anyRun(t)
		r.twin, r.attended = throughJSON(r.State), true
		for range 40 {
			r.anyStep(t)
			r.anyRequest(t)
			got := toJSON(r.twin.Next(r.team, r.policy, r.now)) + toJSON(r.twin)
			want := toJSON(r.Next(r.team, r.policy, r.now)) + toJSON(r.State)
			if got != want {
				t.Fatalf("got  %s\nwant %s", got, want)
			}
			r.twin = throughJSON(r.twin)
		}
	})
}

func TestStateDoesNotGrowWithTheThread(t *testing.T) {
	r := newRun(teamOf("a", "b", "c"))
	r.team.Config.Checks = []protocol.Check{{Name: "tests"}}
	trees := 0
	play := rapid.Custom(func(t *rapid.T) int {
		for range 50 {
			r.anyStep(t)
			r.anyRequest(t)
			trees++
			r.record(protocol.Entry{Rebase: &protocol.Rebase{Snapshot: protocol.Snapshot{Tree: fmt.Sprintf("%012d", trees)}}})
		}
		return len(toJSON(r.State))
	})
	largest := func(firstSeed, rounds int) (size int) {
		for seed := range rounds {
			size = max(size, play.Example(firstSeed+seed))
		}
		return size
	}
	early, earlySeq := largest(0, 40), r.Seq
	if late := largest(40, 360); late > early*5/4 || r.Seq < 8*earlySeq {
		t.Errorf("%d bytes at %d posts, %d at %d", early, earlySeq, late, r.Seq)
	}
}
