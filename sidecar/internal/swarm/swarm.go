// Package swarm carries out what package plan decides. A host follows the log
// of acts and makes what it runs match: the lead and each lane on an engine of
// their own, and the merge in hand. It knows no surface.
package swarm

import (
	"context"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/swarm/acts"
	"autodev/sidecar/internal/swarm/plan"
)

// homeHost names the machine that a swarm was started on.
const homeHost = "local"

// Run is engine.Run for a team with a lead. The run's own engine speaks for
// whoever leads, and its status is the whole swarm's.
func Run(ctx context.Context, l *ledger.Ledger, options engine.Options) error {
	options.Accounts.Home = filepath.Dir(options.Project.Dir)
	h := newHost(ctx, homeHost, options, l.Feed)
	defer h.close()

	resumed := !l.State.Status.Active()
	lead := &lead{thread: h.newThread(protocol.Lead, l)}
	leading := lead.options()
	leading.Started = func() {}
	leading.Outside.Between = func(ctx context.Context) error {
		// The run has its id, and lanes their baseline, only once its engine has started.
		if h.log == nil {
			if err := h.begin(ctx, l.State.Begin.Run, resumed); err != nil {
				return err
			}
			options.Started()
		}
		return lead.between(ctx)
	}
	return engine.Run(ctx, l, leading)
}

// begin founds the swarm, or takes it up again, and sets the host going.
func (h *host) begin(ctx context.Context, run string, resumed bool) (err error) {
	if h.log, err = acts.Open(ctx, board.Files{Dir: h.Project.BoardDir()}, run); err != nil {
		return err
	}
	h.run = run
	if _, err := h.shareTeam(); err != nil {
		return err
	}
	if read(h, func(s *plan.State) bool { return s.Epoch() > 0 && (resumed || s.Lead == nil) }) {
		h.act(protocol.Act{From: protocol.User, Resume: true})
	}
	if _, err := h.target(ctx, ""); err != nil {
		return err
	}
	return h.join()
}
