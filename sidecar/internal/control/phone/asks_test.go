package phone

import (
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
)

func approver() link {
	return linkTo(runs.Pairing{Server: "https://ntfy.example", Topic: "topic", Approves: true}, []string{"SHOP_TOKEN=an-opaque-value"})
}

func TestApproveComesOnlyWithTheWholeAction(t *testing.T) {
	for name, c := range map[string]struct {
		need     protocol.Need
		approves bool
		shows    string
	}{
		"hidden characters": {protocol.Need{Action: "ls\n\n\u202erm x"}, true, `ls\n\n\u202erm x`},
		"a long reason":     {protocol.Need{Action: "git push", Text: strings.Repeat("why ", 5000)}, true, "git push"},
		"a long action":     {protocol.Need{Action: strings.Repeat("é", 1000) + " end"}, true, "é end"},
		"too long":          {protocol.Need{Action: strings.Repeat("é", 2000)}, false, "too long"},
		"too much unproved": {protocol.Need{Action: "accept", Unproved: true, Text: strings.Repeat("criterion ", 500)}, false, "too long"},
		"many credentials":  {protocol.Need{Action: "git push", Text: words.LetsCredentialsGo + strings.Repeat("- a key\n", 200) + "- the last"}, true, "- the last"},
		"a secret":          {protocol.Need{Action: "deploy an-opaque-value"}, false, "deploy [withheld]"},
		"masked already":    {protocol.Need{Action: "deploy [withheld]"}, false, "A secret"},
	} {
		c.need.Kind = protocol.NeedGate
		l := approver()
		m := l.message(l.ask(protocol.RunView{}, c.need))
		if approves := m.Actions[0].Label == "Approve"; approves != c.approves || approves && !m.Fits() || !strings.Contains(m.Text, c.shows) {
			t.Errorf("%s: %.300v", name, m)
		}
	}
}

// ntfy 2.21 shows this label as "Keep".
func TestAButtonShowsTheAnswerThatItSends(t *testing.T) {
	l := approver()
	m := l.message(l.ask(protocol.RunView{}, protocol.Need{Kind: protocol.NeedQuestion, Options: []string{"=?utf-8?q?Keep?="}}))
	if label := m.Actions[0].Label; label != "= ?utf-8?q?Keep?=" {
		t.Errorf("the label is sent as %q", label)
	}
}

func TestAnAskLastsAsLongAsItsNeed(t *testing.T) {
	l, calls := approver(), runs.Calls{}
	swarm := func(board *protocol.SwarmView, needs ...protocol.Need) []protocol.RunView {
		return []protocol.RunView{{Run: "r", Swarm: board, NeedsYou: needs}}
	}
	gate := protocol.Need{ID: "e1", Kind: protocol.NeedGate, Action: "git push", Digest: "d1"}
	question := protocol.Need{ID: "e2", Kind: protocol.NeedQuestion, Digest: "d2"}
	l.match(&calls, swarm(&protocol.SwarmView{}, gate, question), time.Now())
	if l.match(&calls, swarm(nil), time.Now()) || len(calls.Asked) != 2 {
		t.Errorf("a board that does not answer closed an ask: %+v", calls)
	}
	token := calls.Asked[0].Buttons[0].Token
	l.match(&calls, swarm(&protocol.SwarmView{}, question), time.Now())
	if press(&calls, token) != nil || len(calls.Unsent) != 1 {
		t.Errorf("a gate that closed before it was sent is still asked: %+v", calls)
	}
	if calls.Unsent = nil; isUnderWay(calls) {
		t.Error("a question with no buttons keeps the watcher alive")
	}
}

func TestAServerIsOnlyAnAddress(t *testing.T) {
	for typed, want := range map[string]string{
		" ntfy.example/ ": "https://ntfy.example", "http://ntfy.example:8080": "http://ntfy.example:8080",
		"https://me:pw@ntfy.example": "", "https://ntfy.example/topic": "", "ftp://ntfy.example": "", "https://": "",
	} {
		if got, err := ParseServer(typed); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", typed, got, err)
		}
	}
}
