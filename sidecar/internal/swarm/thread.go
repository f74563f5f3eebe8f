package swarm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm/plan"
)

// thread is what the lead and a lane have in common: a run's logs, joined to an address in the swarm.
type thread struct {
	*host
	address string
	ledger  *ledger.Ledger
	// speaker takes the thread's turns.
	speaker protocol.Participant
	// term is the lead's epoch, or the lane's attempt. It is written under the host's mu.
	term int
	// changed ends a wait, and interrupted the step in progress.
	changed, interrupted signal
	// reported is what the log has been told of its spending.
	reported protocol.Spend
}

func (h *host) newThread(address string, l *ledger.Ledger) *thread {
	return &thread{host: h, address: address, ledger: l, changed: newSignal(), interrupted: newSignal()}
}

// signed is an act of this thread's, which the plan refuses once its term is over.
func (t *thread) signed(act protocol.Act) protocol.Act {
	if act.From = t.address; t.address == protocol.Lead {
		act.Epoch = t.term
	} else {
		act.Attempt = t.term
	}
	return act
}

func (t *thread) do(act protocol.Act) (stored bool) { return t.act(t.signed(act)) }

// job has the speaker take every turn. The rest of the team only lends its settings.
func (t *thread) job(team protocol.Team, workspace engine.Workspace, accounts engine.Accounts) engine.Job {
	speakers := team
	if t.speaker.Name != "" {
		team = teamWith(team, t.speaker)
		speakers = team
		speakers.Participants = []protocol.Participant{t.speaker}
	}
	return engine.Job{
		Team: team, Speakers: speakers, Workspace: workspace, Accounts: accounts,
		Policy: t.policy(team.Config, t.address == protocol.Lead), Wake: t.changed, Interrupt: t.interrupted,
	}
}

// handoffs are those that the speaker has taken over from, since its last post.
func (t *thread) handoffs(folder runs.Run) ([]protocol.Post, error) {
	return ledger.PostsAt(folder, t.ledger.State.Seats[t.speaker.Name].Packets...)
}

// Successor finds none: the lead's account changes only with the epoch, and a review has its own choice.
func (*thread) Successor([]protocol.Capacity) (protocol.Capacity, bool) {
	return protocol.Capacity{}, false
}

// Budget shares the cost limit and the deadline among all of the swarm's threads.
func (t *thread) Budget(ownUSD float64) engine.Budget {
	t.mu.Lock()
	t.unreported[t.address] = ownUSD - t.reported.CostUSD
	deadline := t.deadline
	t.mu.Unlock()
	return engine.Budget{OthersUSD: t.costUSD() - ownUSD, Deadline: deadline}
}

// policy has the user's verdict on one thread hold on all of them. Without
// mayPublish, no setting approves publishing, though the user may.
func (h *host) policy(config protocol.Config, mayPublish bool) rules.Policy {
	return func(action, text string) (approved bool, by string, decided bool) {
		approved, by, decided = gate.Judge(config, action, text)
		if approved && !mayPublish && gate.Publishes(action) {
			approved, by, decided = false, "", false
		}
		switch {
		case decided && !approved:
			return false, by, true
		case slices.ContainsFunc(read(h, (*plan.State).Denials), func(denied string) bool { return gate.Includes(action, denied) }):
			return false, "", false
		case !decided && read(h, func(s *plan.State) bool { return s.ApprovedForRun(action) }):
			return true, "the user's approval for this run", true
		}
		return approved, by, decided
	}
}

func refuseQuestion(post protocol.Post) error {
	if post.AsksUser() {
		return errors.New("in a swarm, a question reaches the user only through escalate, with its class; if none fits, it is yours to decide")
	}
	return nil
}

// exchange brings the thread and the log up to date with each other, between two steps.
// A message gives the speaker a turn if wakes says so.
func (t *thread) exchange(wakes func(protocol.Message) bool) error {
	state := t.ledger.State
	t.reportSpend()
	t.acknowledge(len(state.Deliveries) == 0)
	for _, message := range read(t.host, func(s *plan.State) []protocol.Message { return s.History(t.address) }) {
		if message.N <= state.Delivered {
			continue
		}
		if err := t.passRuling(message.Ruling); err != nil {
			return err
		}
		delivery := protocol.Delivery{Number: message.N}
		if message.Wakes && wakes(message) {
			delivery.For = t.speaker.Name
		}
		if err := t.deliver(message, delivery); err != nil {
			return err
		}
	}
	t.acknowledge(!state.Owes(t.speaker.Name))
	return context.Cause(t.ctx)
}

func (t *thread) deliver(message protocol.Message, delivery protocol.Delivery) error {
	post := rules.Delivered(plan.Render(message), delivery)
	if message.From == protocol.User && message.Kind == protocol.MessageNotify {
		post.From, post.Text = protocol.User, message.Text // sent on another machine; the audit must see it as the user's
	}
	if message.ForUser {
		id := protocol.NoticeID(t.ledger.State.Seq + 1)
		post.Text = fmt.Sprintf("Notice %s to the user: %s", id, post.Text)
		post.Notice, post.Delivery.For = &protocol.Notice{From: message.From, Text: message.Text}, ""
		t.alert(protocol.AlertNotice, message.From+" tells you: "+message.Text, "autodev answer "+id+` "your answer"`)
	}
	_, err := t.ledger.Post(post)
	return err
}

// acknowledge tells the log, if the thread is through with them, that no message is left to act on.
func (t *thread) acknowledge(through bool) {
	last := t.ledger.State.Delivered
	pending := through && read(t.host, func(s *plan.State) bool {
		return slices.ContainsFunc(s.Mail(t.address), func(m protocol.Message) bool { return m.Wakes && m.N <= last })
	})
	if pending {
		t.do(protocol.Act{Read: last})
	}
}

// passRuling closes the thread's gate with the verdict that the user gave on the board.
func (t *thread) passRuling(ruling *protocol.Ruling) error {
	open := t.ledger.State.Gate
	if ruling == nil || open == nil || open.ID() != ruling.Gate || open.Action != ruling.Action {
		return nil
	}
	request := protocol.Request{Kind: protocol.RequestDeny, Item: ruling.Gate, Text: ruling.Reason, ForRun: ruling.ForRun}
	if ruling.Approved {
		request.Kind = protocol.RequestApprove
	}
	record, err := t.ledger.State.Carry(request)
	if err != nil {
		return err
	}
	return t.ledger.Store(record)
}

// shareVerdict puts in the log what the user has just said to a gate on this thread.
func (t *thread) shareVerdict(step rules.Step) error {
	speak, _ := step.(rules.Speak)
	if speak.Rule != rules.RuleVerdict {
		return nil
	}
	posts, err := ledger.PostsAt(t.Run, speak.Read)
	if err != nil || posts[0].Verdict.By != protocol.User {
		return err
	}
	verdict := *posts[0].Verdict
	seq, _ := strconv.ParseInt(strings.TrimPrefix(verdict.Gate, "g"), 10, 64)
	if posts, err = ledger.PostsAt(t.Run, seq); err == nil {
		t.act(protocol.Act{From: protocol.User, Key: t.key("verdict", speak.Read), Ruling: &protocol.Ruling{Action: posts[0].Action, Verdict: verdict}})
	}
	return err
}

// key makes an act about one of the thread's posts safe to repeat.
func (t *thread) key(what string, seq int64) string {
	return strings.Join([]string{t.name, t.address, what, strconv.FormatInt(seq, 10)}, "/")
}

func (t *thread) reportSpend() {
	var total protocol.Spend
	for _, name := range slices.Sorted(maps.Keys(t.ledger.State.Spent)) {
		total = total.Plus(t.ledger.State.Spent[name])
	}
	if total != t.reported {
		t.act(protocol.Act{From: protocol.System, Spent: &protocol.ThreadSpend{Thread: t.address, Spend: total}})
		t.reported = total
	}
	t.Budget(total.CostUSD)
}

// refusedUntil is zero unless the speaker's provider is turning its work away.
func (t *thread) refusedUntil() protocol.Time {
	if streak := t.ledger.State.LosingStreaks[t.speaker.AccountName()]; streak.Refuses() && streak.Until.After(time.Now()) {
		return streak.Until
	}
	return protocol.Time{}
}
