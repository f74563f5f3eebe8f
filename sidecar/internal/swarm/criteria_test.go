package swarm_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/project"
)

func TestAnAnswerHasTheCriteriaRevisedWhileTheLeadSleeps(t *testing.T) {
	s := newScene(t, project.Files{"config.json": `{"examiner": "planner", "shareLeadAccount": true}`})
	var exams, leadsTurns atomic.Int32
	awaitCriterion := func(a *actor, text string) {
		log := s.log()
		changed, err := log.Watch(a.ctx)
		for s.check(err); err == nil; {
			s.check(log.CatchUp(a.ctx))
			if p := log.State(); len(p.Criteria) > 0 && p.Criteria[0].Text == text || !a.await(changed) {
				return
			}
		}
	}
	state := s.play(func(a *actor) {
		a.result.Usage.CostUSD = 1
		switch a.role() {
		case protocol.RoleExaminer:
			text := "First."
			if exams.Add(1); strings.Contains(a.Brief, "Use tabs.") {
				text = "Revised."
			}
			a.use("criteria", `{"criteria":[{"id":"c1","text":"`+text+`","proof":{"run":"grep -x a a.txt"}}]}`)
			return
		case protocol.RoleLead:
			leadsTurns.Add(1)
		case protocol.RoleLane:
			awaitCriterion(a, "First.")
			_, err := s.log().Append(a.ctx, protocol.Act{From: protocol.User, Correction: &protocol.Correction{Kind: protocol.CorrectionAnswer, Text: "Use tabs."}})
			s.check(err)
			(<-a.Interjections).Taken()
			awaitCriterion(a, "Revised.")
		case protocol.RoleReview:
			if !strings.Contains(a.Brief, "- c1: Revised.") {
				t.Errorf("the review was told:\n%s", a.Brief)
			}
		}
		a.playsAlong()
	})
	if state.Reason != "Completed: 1 proved." || exams.Load() != 2 || leadsTurns.Load() != 2 {
		t.Errorf("the run ended with %q, after %d exams and %d turns of the lead", state.Reason, exams.Load(), leadsTurns.Load())
	}
	// Two exams, two turns of the lead, the lane, its review and the audit.
	if spent := s.log().State().Spend(); spent.CostUSD != 7 || spent.Turns != 7 {
		t.Errorf("the swarm has spent %+v, want $7 in 7 turns", spent)
	}
}

func (*scene) Listens() bool { return true }

func TestALaneHearsTheUserInMidTurnWhileTheLeadStillSpeaks(t *testing.T) {
	s := newScene(t, project.Files{"config.json": `{"shareLeadAccount": true}`})
	working, heard := make(chan struct{}), make(chan struct{})
	state := s.play(func(a *actor) {
		switch {
		case a.role() == protocol.RoleLead && strings.Contains(a.Prompt, "There is none yet"):
			a.use("plan", `{"tasks":[{"id":"a","brief":"A."}]}`)
			a.await(working)
			_, err := s.run.Inbox().Put(protocol.Request{Kind: protocol.RequestMessage, Text: "Drop the option."})
			s.check(err)
			(<-a.Interjections).Taken()
			a.await(heard)
			a.post("wait")
			return
		case a.role() == protocol.RoleLane:
			close(working)
			select {
			case told := <-a.Interjections:
				if !strings.Contains(told.Text, "The user wrote:\n> Drop the option.") {
					t.Errorf("the lane was told:\n%s", told.Text)
				}
				if _, err := tools.Call(a.ctx, a.env[protocol.EnvSocket], a.env[protocol.EnvToken], "post", []byte(`{"kind":"done","text":"Too soon."}`)); err == nil {
					t.Error("the lane was done before it had read that")
				}
				told.Taken()
			case <-a.ctx.Done():
			}
			close(heard)
		}
		a.playsAlong()
	})
	if state.Status != protocol.Completed {
		t.Errorf("the run ended with %q", state.Reason)
	}
}

func TestSendingNowEndsALanesTurnUnlessItIsForTheLead(t *testing.T) {
	s := newScene(t, project.Files{"config.json": `{"shareLeadAccount": true}`})
	sendNow := func(to, text string) {
		_, err := s.run.Inbox().Put(protocol.Request{Kind: protocol.RequestMessage, To: to, Text: text, Now: true})
		s.check(err)
	}
	var lanesTurns atomic.Int32
	planned, leadHasIt := make(chan struct{}), make(chan struct{})
	state := s.play(func(a *actor) {
		switch {
		case a.role() == protocol.RoleLead && !strings.Contains(a.Brief, "Leave the database alone."):
			if strings.Contains(a.Brief, "Plan less.") {
				close(leadHasIt)
			} else {
				a.use("plan", `{"tasks":[{"id":"a","brief":"A."}]}`)
				close(planned)
			}
			<-a.ctx.Done()
			return
		case a.role() == protocol.RoleLane && lanesTurns.Add(1) == 1:
			a.await(planned)
			sendNow("planner", "Plan less.")
			a.await(leadHasIt)
			a.use("read_thread", `{}`) // Its turn goes on.
			sendNow("", "Leave the database alone.")
			<-a.ctx.Done()
			return
		case a.role() == protocol.RoleLane:
			if !strings.Contains(a.Prompt, "The user ended your last turn") || !strings.Contains(a.Brief, "> Leave the database alone.") {
				t.Errorf("the lane was told:\n%s", a.Brief+a.Prompt)
			}
		}
		a.playsAlong()
	})
	if state.Status != protocol.Completed || lanesTurns.Load() != 2 {
		t.Errorf("the run ended with %q, after %d turns of the lane", state.Reason, lanesTurns.Load())
	}
}

func TestAMessageThatTheLeadReadsInMidTurnHasTheCriteriaRevisedBeforeTheAudit(t *testing.T) {
	s := newScene(t, project.Files{"config.json": `{"examiner": "planner", "shareLeadAccount": true}`})
	state := s.play(func(a *actor) {
		switch {
		case a.role() == protocol.RoleExaminer:
			text := "First."
			if strings.Contains(a.Brief, "Use tabs.") {
				text = "Revised."
			}
			a.use("criteria", `{"criteria":[{"id":"c1","text":"`+text+`"}]}`)
			return
		case a.role() == protocol.RoleLead && strings.Contains(a.Prompt, "Every task has merged"):
			a.awaitNews("The work will be judged by")
			_, err := s.run.Inbox().Put(protocol.Request{Kind: protocol.RequestMessage, Text: "Use tabs."})
			s.check(err)
			(<-a.Interjections).Taken()
		case a.role() == protocol.RoleAudit && !strings.Contains(a.Brief+a.Prompt, "Revised."):
			t.Errorf("the audit was told:\n%s", a.Prompt)
		}
		a.playsAlong()
	})
	if state.Status != protocol.Completed {
		t.Errorf("the run ended with %q", state.Reason)
	}
}
