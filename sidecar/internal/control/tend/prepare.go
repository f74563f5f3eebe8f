package tend

import (
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
)

// ErrFetch is a failure that may pass, as when the network is down.
var ErrFetch = errors.New("fetch the pull request's base")

// Prepare comes before an added run's first start. If that is to have a pull request, it
// sets the Order's Base: the remote's base branch, or that of the run that it comes after.
func (d *Tender) Prepare(ctx context.Context, run *control.Run) error {
	s, err := d.newStep(run)
	if err != nil || s == nil || s.order.Base != "" {
		return err
	}
	under := s.under()
	if s.order.After != "" && under.Number == 0 {
		return fmt.Errorf("the run %s has no pull request to stack this one on", s.order.After)
	}
	ctx, cancel := context.WithTimeout(ctx, stepPatience)
	defer cancel()
	if err := s.connect(ctx); err != nil {
		return err
	}
	switch {
	case s.order.After == "":
		s.order.Base, err = s.into.Fetch(ctx, s.pull.Base)
	case under.State == protocol.PullMerged:
		s.order.Base, err = s.into.Fetch(ctx, under.Base)
	default:
		s.order.Base, err = under.Head, s.haveHead(ctx, under)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrFetch, err)
	}
	return run.SetOrder(s.order)
}
