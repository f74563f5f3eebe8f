package engine

import (
	"context"

	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/project/memory"
)

type rememberArgs struct {
	Text string `json:"text" jsonschema:"A decision with its reason, a constraint or a dead end."`
}

type reviseArgs struct {
	ID   string `json:"id" jsonschema:"The entry's id, as the memory file shows it."`
	Text string `json:"text" jsonschema:"The entry's new text."`
}

type forgetArgs struct {
	ID string `json:"id" jsonschema:"The entry's id, as the memory file shows it."`
}

func (t *turn) memoryTools() []tools.Tool {
	return []tools.Tool{
		tools.Define("remember", "Add an entry to the team's memory, which outlasts your context.", inTurn(t, t.remember)),
		tools.Define("revise", "Replace the text of a memory entry.", inTurn(t, t.revise)),
		tools.Define("forget", "Remove a memory entry that no longer holds.", inTurn(t, t.forget)),
	}
}

func (t *turn) remember(_ context.Context, args rememberArgs) (string, error) {
	id, err := memory.Of(t.Run.Project).Remember(t.ledger.Secrets.Mask(args.Text))
	return "Remembered as " + id + ".", err
}

func (t *turn) revise(_ context.Context, args reviseArgs) (string, error) {
	return "Revised.", memory.Of(t.Run.Project).Revise(args.ID, t.ledger.Secrets.Mask(args.Text))
}

func (t *turn) forget(_ context.Context, args forgetArgs) (string, error) {
	return "Forgotten.", memory.Of(t.Run.Project).Forget(args.ID)
}
