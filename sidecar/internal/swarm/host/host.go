// Package host is what the lead, the lanes and the merges on one machine share:
// the swarm's log, the accounts, the workspaces and the user's limits. It starts
// no work, and knows of no other machine.
package host

import (
	"context"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/swarm/brief"
	"autodev/sidecar/internal/workspace"
)

// LookAgain spaces the looks at what raises no event: the lease of a run that died, and a pull request.
const LookAgain = 30 * time.Second

// LeadFromHome ends the refusal of what only the machine where a run began can do.
const LeadFromHome = "run `autodev stop`, then `autodev start`, on the machine where the run began"

// Host is one machine's share of a swarm. Each of its parts knows only the Link.
type Host struct {
	*Link
	Accounts   *Accounts
	Workspaces *Workspaces
	Limits     *Limits
	Briefs     brief.Templates
}

// New returns a host whose log is yet to be opened. A run that is new has no id yet.
func New(ctx context.Context, options engine.Options, l *ledger.Ledger) (h *Host, err error) {
	id := l.State.Begin.Run
	link := &Link{Options: options, ID: id, Name: "local", Feed: l.Feed, Secrets: l.Secrets, Changed: alarm.NewWakeup()}
	if sharing, _ := options.Run.Sharing(id); sharing.Clone != "" {
		link.Clone = sharing.Clone
		if link.workerPool, err = (capacity.Machine{Home: options.Run.Project.Home(), Env: options.Env}).Offered(); err != nil {
			return nil, err
		}
	}
	link.Ctx, link.fail = context.WithCancelCause(ctx)
	logged := func() map[string]float64 { return link.Plan().Costs(link.Name) }
	accounts := &Accounts{Link: link}
	accounts.lead = accounts.LeasesOf(protocol.Lead)
	return &Host{
		Link: link, Briefs: brief.Load(), Accounts: accounts,
		Workspaces: &Workspaces{Link: link, targets: map[string]*workspace.Target{}},
		Limits:     &Limits{link: link, Purse: engine.Purse{Logged: logged}},
	}, nil
}

// Close ends whatever still runs, as a crash would: the log has it go on at the next start.
func (h *Host) Close() {
	h.fail(nil)
	h.Workers.Wait()
	h.Accounts.lead.Keep()
}
