package swarm

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/acts"
	"autodev/sidecar/internal/swarm/brief"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/workspace"
)

// host is one machine's share of a swarm.
type host struct {
	// Options are the run's, which each thread's engine starts from.
	engine.Options
	name, run string
	log       *acts.Log
	feed      *journal.Feed
	briefs    brief.Templates
	ports     proc.Ports
	stay      *stay
	fleet     *fleet
	// offers is nil except on a worker, where it holds the accounts that its owner offers.
	offers capacity.Pool

	// ctx ends when the host closes, or with the fault that it cannot go on after.
	ctx     context.Context
	fail    context.CancelCauseFunc
	workers sync.WaitGroup
	// ending is set once the run is to stop. The halt then leaves the inbox, which must not start anything.
	ending atomic.Bool
	// changed has the loop look again.
	changed signal
	// offering is held to make an offer, targeting to open a repository, and halting to read the inbox.
	offering, targeting, halting sync.Mutex
	targets                      map[string]*workspace.Target
	pin                          pin
	// folders holds a mutex for each task, since its lane and its merge write the same logs.
	folders sync.Map
	// told holds what the user has been alerted to, and inherited the escalations that were open when the host joined.
	told      sync.Map
	inherited map[string]bool
	// leadLease is the loop's alone.
	leadLease *capacity.Lease
	// tidying is held to remove worktrees. spare is the one that a merge has left to the next.
	tidying sync.Mutex
	spare   *workspace.Scratch

	// mu guards what follows. It is never held while the log is used.
	mu sync.Mutex
	// threads are the lead and the lanes that are running, by their address.
	threads map[string]*thread
	merging *merging
	// halt is what the user's inbox asks for, and deadline the time given to --until.
	halt     rules.Stop
	deadline protocol.Time
	// unreported is what each thread has spent beyond what the log says.
	unreported map[string]float64
}

func newHost(ctx context.Context, name string, options engine.Options, feed *journal.Feed) *host {
	h := &host{
		Options: options, name: name, feed: feed, briefs: brief.Load(), changed: newSignal(),
		targets: map[string]*workspace.Target{}, threads: map[string]*thread{}, unreported: map[string]float64{}, inherited: map[string]bool{},
	}
	h.ctx, h.fail = context.WithCancelCause(ctx)
	return h
}

// close ends whatever still runs, as a crash would: the log has it go on at the next start.
func (h *host) close() {
	h.fail(nil)
	h.workers.Wait()
	h.leadLease.Release()
}

// signal merges the calls that its receiver has not yet heard.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (s signal) clear() {
	select {
	case <-s:
	default:
	}
}

func read[T any](h *host, question func(*plan.State) T) T { return acts.Read(h.log, question) }

func (h *host) team() protocol.Team {
	return h.hereOnly(read(h, func(s *plan.State) protocol.Team { return s.Team }))
}

func (h *host) work() plan.Work {
	return read(h, func(s *plan.State) plan.Work { return s.Work(h.name, time.Now()) })
}

// try appends an act. Any error but a refusal also ends the host.
func (h *host) try(act protocol.Act) (receipt string, err error) {
	act.Host = h.name
	if h.fleet != nil {
		act = secrets(h.Env).fromAct(act)
	}
	receipt, err = h.log.Append(h.ctx, act)
	if _, refused := errors.AsType[acts.Refusal](err); !refused {
		h.must(err)
		h.changed.send()
	}
	return receipt, err
}

// act is try for what the plan refuses only if it no longer applies.
func (h *host) act(act protocol.Act) (stored bool) {
	_, err := h.try(act)
	return err == nil
}

// actForLead is act for the merge queue, which goes on through a change of lead on this host.
func (h *host) actForLead(act protocol.Act) {
	act.From = protocol.Lead
	for epoch := h.ownEpoch(); epoch != act.Epoch; epoch = h.ownEpoch() {
		if act.Epoch = epoch; h.act(act) {
			return
		}
	}
}

// must ends the host, and so the run, if err shows that the disk or the board has failed.
func (h *host) must(err error) {
	if err != nil {
		h.fail(err)
		h.wakeThreads()
	}
}

// shareTeam puts what the user has confirmed in the log, for every host to work from.
func (h *host) shareTeam() (protocol.Team, error) {
	if h.guest() && h.log != nil {
		return h.team(), nil
	}
	team, err := h.Run.ConfirmedTeam()
	team = h.hereOnly(team)
	if err == nil && h.log != nil && !sameJSON(team, h.team()) {
		_, err = h.try(protocol.Act{From: protocol.User, Team: &team})
	}
	return team, err
}

func (h *host) wakeThreads() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, t := range h.threads {
		t.changed.send()
	}
}
