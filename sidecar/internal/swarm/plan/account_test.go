package plan_test

import (
	"cmp"
	"testing"
	"time"

	"autodev/shared/protocol"
)

// playAll also does whatever is due after each line.
func (s *script) playAll(t *testing.T, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if err := cmp.Or(s.play(line), s.settle()); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
	}
}

func TestTheLeadGoesOnWhileOnlyTheLanesModelIsSpent(t *testing.T) {
	s, confirmed, shared := &script{now: dawn}, team(), account("a", 90)
	confirmed.Config.ShareLeadAccount = true
	confirmed.Participants = []protocol.Participant{
		{Name: "boss", Provider: protocol.Claude, Account: "a", Model: "sonnet", Lead: true},
		{Name: "second", Provider: protocol.Claude, Account: "a", Model: "opus", Writes: true},
	}
	shared.Model = "sonnet"
	shared.Models, shared.Model = []protocol.Capacity{shared.Capacity}, "opus"
	if err := cmp.Or(s.act(protocol.User, protocol.Act{Team: &confirmed}), s.act(protocol.System, protocol.Act{Offer: &protocol.Offer{Accounts: []protocol.OfferedAccount{shared}}})); err != nil {
		t.Fatal(err)
	}
	s.playAll(t, "", `lead: plan {"tasks": [{"id": "x", "brief": "X"}]}`, `x: exit {"refusedUntil": "2026-01-01T01:00:00Z"}`, "? lanes = x ready", "? lead = boss 1")
	if down := s.Record(s.now).Down; down != "" {
		t.Errorf("the lead is down: %s", down)
	}
}

func TestRefusedWorkGoesBackOnlyToTheAccountThatIsTriedAgain(t *testing.T) {
	s := &script{now: dawn}
	s.playAll(t, `config {"shareLeadAccount": true}`, "accounts a=40 c e=50", `lead: plan {"tasks": [{"id": "x", "brief": "X"}]}`, "? lanes = x @c",
		`x: exit {"refusedUntil": "2026-01-01T01:00:00Z"}`, "accounts a c e", "? lanes = x ready")
	offer := protocol.Offer{Accounts: []protocol.OfferedAccount{account("a", 90), account("c", 30), account("e", 90)}}
	for i := range offer.Accounts {
		offer.Accounts[i].RetriedAt = protocol.At(dawn.Add(time.Second))
	}
	if err := s.act(protocol.System, protocol.Act{Offer: &offer}); err != nil {
		t.Fatal(err)
	}
	s.playAll(t, "", "? lanes = x @c")
}
