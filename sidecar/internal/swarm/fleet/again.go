package fleet

import (
	"context"

	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/runs"
)

// shareAgain puts back in etcd and at the remote a run that was withdrawn from them, and has been started again.
func shareAgain(ctx context.Context, run runs.Run, id string) error {
	sharing, shared := run.Sharing(id)
	if !shared {
		return nil
	}
	if copied, err := place.Own(run, id).Acts().Begun(ctx); !copied || err != nil {
		return err
	}
	sharing.Withdrawn = false
	if err := run.Share(id, sharing); err != nil {
		return err
	}
	if err := forge.RefsOf(run.Project.Root, id).PutBack(ctx, sharing.Work); err != nil {
		return err
	}
	return place.ShareAgain(ctx, run, id)
}
