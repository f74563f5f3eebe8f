package cli

import (
	"testing"

	"autodev/shared/protocol"
)

func TestConfirmationShowsModelAndEffort(t *testing.T) {
	lines := participantLines([]protocol.Participant{{Name: "builder", Provider: protocol.Claude, Model: "opus", Effort: "high", Writes: true}})
	if want := "builder: claude, opus, high effort, edits"; lines[0] != want {
		t.Errorf("got %q, want %q", lines[0], want)
	}
}
