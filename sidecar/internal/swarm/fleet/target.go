package fleet

import (
	"context"
	"fmt"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/swarm/acts"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/workspace"
)

func (f *shared) ShareTarget(ctx context.Context) { f.warnOf(ctx, f.shareTarget(ctx)) }

// withTargetHeld lets nothing else move the target while use runs.
func (f *shared) withTargetHeld(ctx context.Context, use func(*workspace.Target) error) error {
	target, err := f.Workspaces.Target(ctx, "")
	if err != nil {
		return err
	}
	f.moving.Lock()
	defer f.moving.Unlock()
	return use(target)
}

func (f *shared) adopt(ctx context.Context, target *workspace.Target) error {
	return forge.Open(target, f.ID).Adopt(ctx, f.Run.ScratchPath("adopt"))
}

// claim fences the earlier leads at the remote, and takes up what they landed.
func (f *shared) claim(ctx context.Context, target *workspace.Target, epoch int) error {
	if epoch == f.claimed {
		return nil
	}
	if err := forge.Open(target, f.ID).Claim(ctx, epoch); err != nil {
		return err
	}
	inherited := acts.Read(f.Log, func(s *plan.State) bool {
		return slices.ContainsFunc(s.Epochs[min(f.claimed, epoch):], func(e protocol.Epoch) bool { return e.To.Host != f.Name })
	})
	if inherited {
		if err := f.adopt(ctx, target); err != nil {
			return err
		}
	}
	f.claimed, f.published = epoch, ""
	return nil
}

// shareTarget sends the target to the remote if the lead is here, and it has moved.
func (f *shared) shareTarget(ctx context.Context) error {
	epoch := f.OwnEpoch()
	if epoch == 0 {
		return nil
	}
	return f.withTargetHeld(ctx, func(target *workspace.Target) error {
		if err := f.claim(ctx, target, epoch); err != nil {
			return err
		}
		return f.publishTip(ctx, target)
	})
}

func (f *shared) publishTip(ctx context.Context, target *workspace.Target) error {
	tip, err := target.Tip(ctx)
	if err != nil || tip == f.published {
		return err
	}
	if err := forge.Open(target, f.ID).Publish(ctx, f.claimed, tip, f.Screen()); err != nil {
		return err
	}
	f.published = tip
	return nil
}

// shareLast sends what a lead on a worker has left uncommitted, which nobody would look for there.
func (f *shared) shareLast(ctx context.Context, awaitsHook bool) error {
	if !f.IsWorker() || f.claimed == 0 || f.claimed != acts.Read(f.Log, (*plan.State).Epoch) {
		return nil
	}
	if awaitsHook {
		return fmt.Errorf("what the lead left uncommitted stays in %s, as the pre-commit hook has not passed it", f.Clone)
	}
	return f.withTargetHeld(ctx, func(target *workspace.Target) error {
		if err := target.CommitPending(ctx); err != nil {
			return err
		}
		return f.publishTip(ctx, target)
	})
}

// followTarget brings this machine's target level with the lead's.
func (f *shared) followTarget(ctx context.Context) error {
	if f.OwnEpoch() != 0 {
		return f.shareTarget(ctx)
	}
	asked := time.Now()
	return f.withTargetHeld(ctx, func(target *workspace.Target) error {
		if f.followed.After(asked) {
			return nil // lanes that launch together share one fetch
		}
		began := time.Now()
		err := f.adopt(ctx, target)
		if err == nil {
			f.followed = began
		}
		return err
	})
}
