package engine

import (
	"context"

	"autodev/sidecar/internal/engine/tools"
)

func (t *turn) remember(_ context.Context, args tools.RememberArgs) (string, error) {
	id, err := t.Run.Project.Remember(args.Text)
	return "Remembered as " + id + ".", err
}

func (t *turn) revise(_ context.Context, args tools.ReviseArgs) (string, error) {
	return "Revised.", t.Run.Project.Revise(args.ID, args.Text)
}

func (t *turn) forget(_ context.Context, args tools.ForgetArgs) (string, error) {
	return "Forgotten.", t.Run.Project.Forget(args.ID)
}
