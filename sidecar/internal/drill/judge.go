package drill

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
)

// Judge says, for each thing that a drill must prove, what the evidence shows.
// Where a claim can be checked against another record, or against git, it is.
func Judge(e Evidence) (findings []protocol.Finding, passed bool) {
	passed = true
	for _, proof := range []struct {
		name string
		find func() (string, error)
	}{
		{"unattended", e.unattended}, {"lanes", e.lanes}, {"ask", e.ask}, {"handoff", e.handoff},
		{"acceptance", e.acceptance}, {"handover", e.handover}, {"checks", e.checks},
	} {
		text, err := proof.find()
		if err != nil {
			text, passed = err.Error(), false
		}
		findings = append(findings, protocol.Finding{Name: proof.name, Found: err == nil, Text: text})
	}
	return findings, passed
}

// first finds the first act past seq that is wanted.
func (e Evidence) first(seq int64, wanted func(protocol.Act) bool) (protocol.Act, bool) {
	for _, act := range e.Acts {
		if act.Seq > seq && wanted(act) {
			return act, true
		}
	}
	return protocol.Act{}, false
}

func isRelaysHandoff(a protocol.Act) bool { return a.From == relay && a.Handoff != nil }
func isClaim(a protocol.Act) bool         { return a.Succession != nil }
func isLanding(a protocol.Act) bool {
	return a.MergeStep != nil && a.MergeStep.Stage == protocol.StageLand && a.MergeStep.Outcome == protocol.StagePassed
}

func (e Evidence) unattended() (string, error) {
	if act, found := e.first(0, func(a protocol.Act) bool {
		return a.Escalate != nil || a.From == protocol.User && a.Team == nil && !a.Resume
	}); found {
		return "", fmt.Errorf("act %d needed the user, or came from them", act.Seq)
	}
	if slices.ContainsFunc(e.Posts, func(p protocol.Post) bool {
		return p.From == protocol.User || p.Verdict != nil && p.Verdict.By == protocol.User
	}) {
		return "", errors.New("the user wrote on a thread")
	}
	if e.Status != protocol.Completed {
		return "", fmt.Errorf("the run did not complete: it is %s", e.Status)
	}
	return fmt.Sprintf("the run completed, with no human input in %d acts and %d posts", len(e.Acts), len(e.Posts)), nil
}

func (e Evidence) lanes() (string, error) {
	claim, claimed := e.first(0, isClaim)
	if !claimed {
		return "", errors.New("nobody claimed the lead")
	}
	taken := []Place{{claim.Succession.To.Host, claim.Succession.To.Account}}
	text := "the lead on @" + taken[0].Account
	for _, task := range tasks {
		launch, found := e.first(claim.Seq, func(a protocol.Act) bool { return a.Dispatch != nil && a.Dispatch.Task == task })
		if !found {
			return "", fmt.Errorf("%s was never launched", task)
		}
		place := Place{launch.Host, launch.Dispatch.Account}
		if slices.Contains(taken, place) && !e.Shared {
			return "", fmt.Errorf("%s was launched on @%s, which was another's", task, place.Account)
		}
		taken, text = append(taken, place), fmt.Sprintf("%s, %s on @%s", text, task, place.Account)
	}
	return text, nil
}

// ask follows a word that only one lane knew into the other's file.
func (e Evidence) ask() (string, error) {
	ask, asked := e.first(0, func(a protocol.Act) bool { return a.From == asker && a.Ask != nil && a.Ask.To == answerer })
	if !asked {
		return "", fmt.Errorf("%s never asked %s", asker, answerer)
	}
	name := e.Files[answerer]
	if _, replied := e.first(ask.Seq, func(a protocol.Act) bool {
		return a.From == answerer && a.Reply != nil && name != "" && strings.Contains(a.Reply.Text, name)
	}); !replied {
		return "", fmt.Errorf("no reply holds the name that was merged, %.40q", name)
	}
	if e.Files[asker] != "Hello, "+name+"!" {
		return "", fmt.Errorf("the reply, %.40q, never reached the work: greeting.txt holds %.60q", name, e.Files[asker])
	}
	return fmt.Sprintf("%s asked %s, and merged the reply: %.60q", asker, answerer, e.Files[asker]), nil
}

// record is what the judge reads of a packet, or of the record of its acceptance.
type record struct {
	Schema, Reason, Plan, Branch, Head string
	Contract                           string `json:"contract_id"`
	Dirty, Next                        []string
	Lanes                              []any
	From, By                           struct{ Profile, Capacity string }
}

// packet reads one that its agent wrote, on a capped account.
func (e Evidence) packet(path, account string, reason protocol.HandoffReason) (p record, err error) {
	switch err := json.Unmarshal(e.Records[path], &p); {
	case err != nil || !strings.HasSuffix(p.Schema, "/dwp-handoff/v1.json"):
		return p, fmt.Errorf("there is no packet at %q", path)
	case len(p.Next) == 0 || strings.HasPrefix(p.Next[0], "intent missing"):
		return p, errors.New("the agent did not write its part of the packet")
	case p.Reason != string(reason):
		return p, fmt.Errorf("the packet's reason is %q, not %s", p.Reason, reason)
	case p.From.Capacity != fmt.Sprintf("capacity=critical %d%% @%s", CapPercent, account):
		return p, fmt.Errorf("the packet was written at %q, not under the cap of @%s", p.From.Capacity, account)
	}
	return p, nil
}

// accepted compares a packet with the record of its acceptance, and with git.
func (e Evidence) accepted(path, successor string) error {
	var then, now record
	switch err := errors.Join(json.Unmarshal(e.Records[path], &then), json.Unmarshal(e.Records[acceptanceOf(path)], &now)); {
	case err != nil:
		return fmt.Errorf("there is no record that @%s accepted its packet", successor)
	case now.By.Profile != successor:
		return fmt.Errorf("the packet was accepted by @%s, not by @%s", now.By.Profile, successor)
	case then.Plan != now.Plan || then.Contract != now.Contract || then.Branch != now.Branch || then.Head != now.Head || !slices.Equal(then.Dirty, now.Dirty):
		return fmt.Errorf("@%s accepted other facts than its packet holds", successor)
	case !slices.Contains(e.Commits, then.Head):
		return fmt.Errorf("the packet's head, %.12s, is not in the finished work", then.Head)
	}
	return nil
}

func (e Evidence) handoff() (string, error) {
	act, found := e.first(0, isRelaysHandoff)
	if !found || act.Handoff.From.Account == act.Handoff.To.Account {
		return "", errors.New("relay never moved to another account")
	}
	h := act.Handoff
	packet, err := e.packet(h.Packet, h.From.Account, protocol.ReasonCapacityCritical)
	if err != nil {
		return "", err
	}
	if _, done := e.first(act.Seq, func(a protocol.Act) bool { return a.From == relay && slices.Contains(e.Commits, a.Done) }); !done {
		return "", errors.New("no work of relay's successor was merged")
	}
	return fmt.Sprintf("relay wrote a packet at %s, and finished on @%s", packet.From.Capacity, h.To.Account), nil
}

func (e Evidence) acceptance() (string, error) {
	act, found := e.first(0, isRelaysHandoff)
	if !found {
		return "", errors.New("relay left no packet to accept")
	}
	h := act.Handoff
	if !h.Accepted {
		return "", fmt.Errorf("relay's packet was not accepted: %s", strings.Join(h.Mismatches, "; "))
	}
	return fmt.Sprintf("@%s verified the plan, the contract, the branch, the head and the uncommitted paths", h.To.Account), e.accepted(h.Packet, h.To.Account)
}

func (e Evidence) handover() (string, error) {
	claim, _ := e.first(0, isClaim)
	act, found := e.first(claim.Seq, isClaim)
	if !found {
		return "", errors.New("the lead never changed hands")
	}
	from, next := claim.Succession.To, act.Succession
	if next.Kind != protocol.Handover {
		return "", fmt.Errorf("epoch 2 began with a %s, not a handover, because %s", next.Kind, next.Why)
	}
	packet, err := e.packet(next.Packet, from.Account, protocol.ReasonLeadHandover)
	if err != nil {
		return "", err
	}
	if len(packet.Lanes) != len(tasks) {
		return "", fmt.Errorf("the lead's packet lists %d lanes, not %d", len(packet.Lanes), len(tasks))
	}
	if stale, found := e.first(act.Seq, func(a protocol.Act) bool { return a.From == protocol.Lead && a.Epoch < 2 }); found {
		return "", fmt.Errorf("the old lead went on, with act %d", stale.Seq)
	}
	if _, merged := e.first(act.Seq, func(a protocol.Act) bool { return a.Merge == relay }); !merged {
		return "", errors.New("the new lead did not merge relay")
	}
	return fmt.Sprintf("%s led epoch 1 on @%s; %s accepted its packet on @%s, and finished in epoch 2", from.Name, from.Account, next.To.Name, next.To.Account),
		e.accepted(next.Packet, next.To.Account)
}

func (e Evidence) checks() (string, error) {
	landed := 0
	for landing, found := e.first(0, isLanding); found; landing, found = e.first(landing.Seq, isLanding) {
		for _, task := range landing.MergeStep.Tasks {
			landed++
			for _, stage := range []protocol.MergeStage{protocol.StageChecks, protocol.StageReview} {
				if step, found := e.first(0, func(a protocol.Act) bool {
					s := a.MergeStep // A batch lands in the try that checked it.
					return s != nil && s.Stage == stage && s.Outcome == protocol.StagePassed && slices.Contains(s.Tasks, task) &&
						(stage == protocol.StageReview || s.Try == landing.MergeStep.Try)
				}); !found || step.Seq > landing.Seq {
					return "", fmt.Errorf("act %d landed work that had not passed its %s", landing.Seq, stage)
				}
			}
		}
	}
	for _, task := range tasks {
		if e.Files[task] == "" {
			return "", fmt.Errorf("%s.txt was never merged", task)
		}
	}
	if landed < len(tasks) {
		return "", fmt.Errorf("only %d of the %d tasks came through the merge queue", landed, len(tasks))
	}
	if e.Check != "ok" {
		return "", fmt.Errorf("on a fresh clone the check says %.100q", e.Check)
	}
	return "each merge was checked and reviewed, and a fresh clone passes the check", nil
}
