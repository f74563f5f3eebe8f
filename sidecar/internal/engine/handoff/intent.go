package handoff

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"autodev/sidecar/internal/secret"
)

const maxIntentBytes = 16 << 10

// Intent is the part of a packet that only the agent knows, and write_packet's arguments.
type Intent struct {
	Step        string       `json:"step" jsonschema:"What you were in the middle of."`
	Done        List[string] `json:"done" jsonschema:"What is finished and not yet posted."`
	Verified    List[string] `json:"verified" jsonschema:"What you saw to be true, each with the path or command that is its evidence."`
	NotVerified List[string] `json:"not_verified" jsonschema:"What your successor must run or check again."`
	Next        List[string] `json:"next" jsonschema:"The next concrete steps, in order; at least one."`
	Decisions   List[string] `json:"decisions" jsonschema:"What you decided, and why."`
}

// Missing stands in for the intent of an agent that could not give it. It guesses nothing.
func Missing() Intent {
	return Intent{
		Step:        "intent missing: the agent could not write its part",
		NotVerified: List[string]{"all work since the agent's last post"},
		Next:        List[string]{"intent missing: take the next step from the goal, the plan and the memory"},
	}
}

// Vet refuses an intent that the agent must write again. It never quotes a secret.
func (i Intent) Vet(known *secret.Known) error {
	if !slices.ContainsFunc(i.Next, func(step string) bool { return strings.TrimSpace(step) != "" }) {
		return errors.New(`"next" is empty; give at least one concrete step`)
	}
	size := 0
	for _, field := range []struct {
		name  string
		items []string
	}{
		{"step", []string{i.Step}}, {"done", i.Done}, {"verified", i.Verified},
		{"not_verified", i.NotVerified}, {"next", i.Next}, {"decisions", i.Decisions},
	} {
		text := strings.Join(field.items, "\n")
		if size += len(text); size > maxIntentBytes {
			return fmt.Errorf("the packet is over the limit of %d KB; put long material in a file and name the file", maxIntentBytes>>10)
		}
		if known.Holds(text) {
			return fmt.Errorf("%q holds something like a secret; say where it is kept instead of its value, and call write_packet again", field.name)
		}
	}
	return nil
}
