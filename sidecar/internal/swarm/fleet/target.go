package fleet

import (
	"context"
	"fmt"
	"slices"
	"time"

	"autodev/shared/protocol"
)

// ShareTarget sends the target to the remote if the lead is here, and only warns of a failure.
func (f *Fleet) ShareTarget(ctx context.Context) { f.warnOf(ctx, f.shareTarget(ctx)) }

// anyLedElsewhere reports whether the lead of any epoch after this one was on another machine.
func (f *Fleet) anyLedElsewhere(after int) bool {
	return slices.ContainsFunc(f.Plan().Epochs[after:], func(e protocol.Epoch) bool { return e.To.Host != f.Name })
}

// adopt takes up what has landed at the remote. Its caller holds moving, as do those of claim and publishTip.
func (f *Fleet) adopt(ctx context.Context) error {
	return f.remote.Adopt(ctx, f.Run.ScratchPath("adopt"))
}

// claim fences the earlier leads at the remote, and takes up what they landed.
func (f *Fleet) claim(ctx context.Context, epoch int) error {
	if epoch == f.claimed {
		return nil
	}
	if err := f.remote.Claim(ctx, epoch); err != nil {
		return err
	}
	if f.anyLedElsewhere(min(f.claimed, epoch)) {
		if err := f.adopt(ctx); err != nil {
			return err
		}
	}
	f.claimed, f.published = epoch, ""
	return nil
}

// shareTarget sends the target to the remote if the lead is here, and it has moved.
func (f *Fleet) shareTarget(ctx context.Context) error {
	epoch := f.OwnEpoch()
	if !f.Shared || epoch == 0 {
		return nil
	}
	f.moving.Lock()
	defer f.moving.Unlock()
	if err := f.claim(ctx, epoch); err != nil {
		return err
	}
	return f.publishTip(ctx)
}

func (f *Fleet) publishTip(ctx context.Context) error {
	tip, err := f.target.Tip(ctx)
	if err != nil || tip == f.published {
		return err
	}
	return f.publish(ctx, tip)
}

func (f *Fleet) publish(ctx context.Context, commit string) error {
	err := f.remote.Publish(ctx, f.claimed, commit, f.Screen())
	if err == nil {
		f.published = commit
	}
	return err
}

// shareLast sends what a lead on a worker has left uncommitted, which nobody would look for there. All else has ended by now.
func (f *Fleet) shareLast(ctx context.Context) error {
	if !f.IsWorker() || f.claimed == 0 || f.claimed != f.Plan().Epoch() {
		return nil
	}
	if f.ledger.State.AwaitsHook(f.Team().Config) {
		return fmt.Errorf("what the lead left uncommitted stays in %s, as the pre-commit hook has not passed it", f.Clone)
	}
	if err := f.target.CommitPending(ctx); err != nil {
		return err
	}
	return f.publishTip(ctx)
}

// followTarget brings this machine's target level with the lead's.
func (f *Fleet) followTarget(ctx context.Context) error {
	if f.OwnEpoch() != 0 {
		return f.shareTarget(ctx)
	}
	asked := time.Now()
	f.moving.Lock()
	defer f.moving.Unlock()
	if f.followed.After(asked) {
		return nil // lanes that launch together share one fetch
	}
	began := time.Now()
	err := f.adopt(ctx)
	if err == nil {
		f.followed = began
	}
	return err
}
