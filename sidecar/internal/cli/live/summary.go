package live

import (
	"context"
	"slices"
	"strings"
	"time"

	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/control/view"
)

// Summarize prints how the run that Follow showed has ended, and how to go on.
func (w *Watcher) Summarize(ctx context.Context) error {
	printer, status := w.display.printer, w.view
	changes, err := review.Changed(ctx, w.run)
	sections := view.Changed(status, changes, err)
	if status.Swarm != nil {
		sections = append(sections, view.LaneCount(status.Swarm.Lanes, false))
	}
	ending := printer.Hang("", "  ", render.Strong(render.Sign(view.Ending(status)))+"  "+render.Safe(view.Reason(status)))
	rows := printer.Rows("  ", append(sections, view.Progress(status, time.Now())...))
	return printer.Print(strings.Join(slices.Concat([]string{ending}, rows, printer.Needs(status.NeedsYou)), "\n"))
}
