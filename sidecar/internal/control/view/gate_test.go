package view_test

import (
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
)

func TestACardWarnsOfEachWayToGrantDocker(t *testing.T) {
	for action, warns := range map[string]bool{
		"allow socket /run/docker.sock": true, "allow read /run/podman/podman.sock": true, "allow port 2375": true,
		"allow socket /run/postgresql/.s.PGSQL.5432": false, "allow host docker.io": false,
	} {
		card := view.Card(protocol.Need{Kind: protocol.NeedGate, Action: action})
		if last := card.Facts[len(card.Facts)-1]; (last.Tone == protocol.ToneUrgent) != warns || card.Actions[1].Name != "keep" {
			t.Errorf("%s: got %+v", action, card)
		}
	}
}
