package engine

import (
	"context"

	"autodev/sidecar/internal/engine/prompt"
)

type rememberArgs struct {
	Text    string `json:"text" jsonschema:"A decision with its reason, a constraint or a dead end."`
	Lasting bool   `json:"lasting,omitzero" jsonschema:"True for what holds whatever the goal, such as how to build or a trap in the tests. Every later run is told it."`
}

type reviseArgs struct {
	ID      string `json:"id" jsonschema:"The entry's id, as the memory file shows it."`
	Text    string `json:"text" jsonschema:"The entry's new text."`
	Lasting bool   `json:"lasting,omitzero" jsonschema:"True makes it outlive this run."`
}

type forgetArgs struct {
	ID string `json:"id" jsonschema:"The entry's id, as the memory file shows it."`
}

func (t *turn) remember(_ context.Context, args rememberArgs) (string, error) {
	remember := t.Run.OpenMemory().Remember
	if args.Lasting {
		remember = t.Run.OpenMemory().RememberLasting
	}
	id, err := remember(t.ledger.Secrets.Mask(args.Text))
	return "Remembered as " + id + ".", err
}

func (t *turn) revise(_ context.Context, args reviseArgs) (string, error) {
	revise := t.Run.OpenMemory().Revise
	if args.Lasting {
		revise = t.Run.OpenMemory().ReviseLasting
	}
	return "Revised.", revise(args.ID, t.ledger.Secrets.Mask(args.Text))
}

func (t *turn) forget(_ context.Context, args forgetArgs) (string, error) {
	return "Forgotten.", t.Run.OpenMemory().Forget(args.ID)
}

// others tells of the runs that work beside this one, and of what earlier ones have left it.
func (e *engine) others() string {
	lasting, _, err := e.Run.OpenMemory().Lasting()
	if err != nil {
		e.Warn("Cannot read the lasting memory: %v", err)
	}
	return e.prompts.Others(prompt.Others{Apart: e.Run.AddedID() != "", Lasting: lasting})
}
