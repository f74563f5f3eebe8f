package view

import (
	"slices"
	"testing"

	"autodev/shared/protocol"
)

func TestTheNoticeOfRedChecksOffersNoHold(t *testing.T) {
	for from, want := range map[string]bool{"builder": true, protocol.System: false} {
		actions := Card(protocol.Need{ID: "n0", Kind: protocol.NeedNotice, From: from}).Actions
		if got := slices.ContainsFunc(actions, func(a protocol.Action) bool { return a.Name == "hold" }); got != want {
			t.Errorf("a notice from %s offers %+v", from, actions)
		}
	}
}
