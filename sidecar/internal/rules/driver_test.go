package rules_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

// run drives the rules as the engine does, with no disk, agent or real clock.
type run struct {
	*rules.State
	team protocol.Team
	now  time.Time
	// shown is the thread's last post when the open turn was launched.
	shown int64
	// checking is the pass over the checks that has been asked for.
	checking rules.RunChecks
	thread   []protocol.Post
	// attended has the user write in mid-turn too.
	attended bool
	// twin, if set, is given the same records, each through JSON.
	twin *rules.State
}

func newRun(team protocol.Team) *run {
	r := &run{State: rules.New(), team: team, now: time.Date(2026, 1, 31, 9, 30, 0, 0, time.UTC)}
	r.record(protocol.Entry{Begin: &protocol.Begin{Run: "run", Goal: "goal", Base: protocol.Snapshot{Tree: "base"}}})
	r.start()
	return r
}

// teamOf makes a team from names in order. One that ends in "(reads)" does not write.
func teamOf(names ...string) protocol.Team {
	team := protocol.Team{Config: protocol.DefaultConfig()}
	for _, name := range names {
		name, reads := strings.CutSuffix(name, "(reads)")
		team.Participants = append(team.Participants, protocol.Participant{Name: name, Provider: protocol.Command, Writes: !reads})
	}
	return team
}

// policy is a scripted stand-in for the gate patterns: it matches whole actions.
func (r *run) policy(action, _ string) (approved bool, by string, decided bool) {
	switch config := r.team.Config; {
	case slices.Contains(config.GateAutoDeny, action):
		return false, "gateAutoDeny", true
	case slices.Contains(config.GateAutoApprove, action):
		return true, "gateAutoApprove", true
	default:
		return true, "gateMode", config.GateMode == protocol.GateModeAuto
	}
}

func (r *run) post(post protocol.Post) {
	post.Seq, post.TS = r.Seq+1, protocol.At(r.now)
	r.thread = append(r.thread, post)
	r.ApplyPost(post)
	if r.twin != nil {
		r.twin.ApplyPost(throughJSON(post))
	}
}

func (r *run) record(entry protocol.Entry) {
	entry.After, entry.TS = r.Seq, protocol.At(r.now)
	r.ApplyEntry(entry)
	if r.twin != nil {
		r.twin.ApplyEntry(throughJSON(entry))
	}
}

func (r *run) start() { r.record(protocol.Entry{Daemon: &protocol.Process{PID: 1}}) }

// step begins whatever the rules say comes next.
func (r *run) step() rules.Step {
	next := r.Next(r.team, r.policy, r.now)
	switch step := next.(type) {
	case rules.Speak:
		r.withinMaxTurns(step.Participant.Name, protocol.RoleParticipant)
	case rules.RunAudit:
		r.withinMaxTurns(protocol.Audit, protocol.RoleAudit)
	case rules.RunChecks:
		r.checking = step
	case rules.Announce:
		r.post(step.Post)
	case rules.Sleep:
		r.record(protocol.Entry{Status: new(protocol.StatusChange(step))})
	case rules.Stop:
		r.record(protocol.Entry{Status: new(protocol.StatusChange(step))})
	}
	return next
}

func (r *run) withinMaxTurns(name string, role protocol.Role) {
	r.record(protocol.Entry{Launch: &protocol.Launch{Name: name, Role: role, Listens: role == protocol.RoleParticipant}})
	r.shown = r.Seq
}

func (r *run) end(outcome protocol.Outcome) {
	audit := r.Turn.Role == protocol.RoleAudit
	r.record(protocol.Entry{TurnEnd: &protocol.TurnEnd{Outcome: outcome, Seconds: 2, Usage: protocol.Usage{OutputTokens: 10}}})
	if audit && outcome == protocol.OutcomeSilent {
		r.post(r.NoVerdict(rules.Auditor(r.team, r.Claim.From).Name, false))
	}
}

// move posts a draft and ends the turn. If tree is empty, no file has changed.
func (r *run) move(draft rules.Draft, tree string, committed bool) error {
	post, err := r.Admit(r.team, draft)
	if err != nil {
		return err
	}
	post.Seen, post.Snapshot = r.shown, r.Work.Credited
	if tree != "" {
		post.Snapshot = protocol.Snapshot{Tree: tree}
	}
	if post.Kind == protocol.WorkDone {
		post.Credit = r.Work.Grade(post.Snapshot, committed)
	}
	r.post(post)
	r.end(protocol.OutcomePosted)
	return nil
}

func (r *run) verdict(accept bool, text string) error {
	post, err := r.AdmitVerdict(rules.Verdict{Accept: accept, Text: text})
	if err == nil {
		r.post(post)
		r.end(protocol.OutcomePosted)
	}
	return err
}

func (r *run) tell(text string, hold ...string) error {
	post, err := r.AdmitNotice(text, hold, nil)
	if err == nil {
		r.post(post)
	}
	return err
}

func (r *run) finishChecks(passed bool) {
	result := protocol.CheckResult{Name: "tests", Passed: passed, Log: "tests.log"}
	if !passed {
		result.Problem, result.Tail = "exit status 1", "want 2\ngot 3\n"
	}
	r.record(protocol.Entry{Checks: &protocol.ChecksRun{
		Claim: r.checking.Claim, Digest: rules.ChecksDigest(r.team.Config.Checks), Results: []protocol.CheckResult{result},
	}})
}

func (r *run) request(request protocol.Request) error {
	request.ID = "r" + strconv.FormatInt(r.Seq, 10)
	record, err := r.Carry(request)
	switch {
	case record.Post != nil:
		if r.Reach(request).Reaches == protocol.AtToolCall {
			record.Post.ReadBy = r.Turn.Name
		}
		r.post(*record.Post)
	case record.Entry != nil:
		r.record(*record.Entry)
	}
	return err
}

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("cannot store %#v: %v", value, err))
	}
	return string(data)
}

func throughJSON[T any](value T) (back T) {
	if err := json.Unmarshal([]byte(toJSON(value)), &back); err != nil {
		panic(fmt.Sprintf("cannot read back %#v: %v", value, err))
	}
	return back
}
