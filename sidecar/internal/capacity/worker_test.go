package capacity

import (
	"fmt"
	"strings"
	"testing"

	"autodev/shared/protocol"
)

func TestAWorkerSeatsATeamOnlyOnAccountsThatBothSidesName(t *testing.T) {
	team := protocol.Team{
		Participants: []protocol.Participant{{Name: "planner", Provider: protocol.Claude, Account: "home"}, {Name: "reviewer", Provider: protocol.Codex}},
		Config:       protocol.Config{Pool: []string{"box1", "box2"}},
	}
	for want, offered := range map[string]Pool{
		"[box1] planner@box1":                      {{Name: "private", Provider: protocol.Claude}, {Name: "box1", Provider: protocol.Claude}},
		"[box1 codex] planner@box1 reviewer@codex": {{Name: "box1", Provider: protocol.Claude}, {Name: "codex", Provider: protocol.Codex}},
		"[box2] builder@box2":                      {{Name: "box2", Provider: protocol.Command}},
		"[]":                                       {{Name: "claude", Provider: protocol.Claude}},
	} {
		seated := Reseat(team, offered)
		parts := []string{fmt.Sprint(seated.Config.Pool)}
		for _, p := range seated.Participants {
			parts = append(parts, p.Name+"@"+p.AccountName())
		}
		if got := strings.Join(parts, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
