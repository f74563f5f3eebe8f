package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/price"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

const (
	// deadlineGrace is how long past the run's deadline a turn has to post.
	deadlineGrace = 5 * time.Minute
	// journaledUSD is the rise in a turn's cost that is worth a sync.
	journaledUSD = 0.01
)

// overrun is why a limit ended a turn or kept a judge from starting, and how that turn counts.
type overrun struct {
	why     string
	outcome protocol.Outcome
}

func (o overrun) Error() string { return o.why }

// limits is what ends a turn that goes on too long, or costs too much.
type limits struct {
	end context.CancelCauseFunc
	// heard is set by any sign of life, and busy while the agent's command runs.
	heard, busy atomic.Bool
	// acting is set while AutoDev runs an approved action for it.
	acting atomic.Bool
	// reached is set once the agent is gone.
	reached overrun
}

// countSpend tells the run's other threads what this one has spent, and returns where they all stand.
func (e *engine) countSpend(usd float64) rules.Budget {
	e.job.Meter.count(usd)
	return e.job.Meter.Budget(e.team.Config)
}

// limit returns a context that ends when the turn overruns. Call done once the agent is gone.
func (t *turn) limit(ctx context.Context) (_ context.Context, done func()) {
	config, l := t.team.Config, &t.limits
	ctx, l.end = context.WithCancelCause(ctx)
	ctx, stopTimeout := alarm.WithAwakeTimeout(ctx, inMinutes(config.TurnTimeoutMin),
		overrun{fmt.Sprintf("it took over %g min (turnTimeoutMin)", config.TurnTimeoutMin), protocol.OutcomeSilent})
	ctx, stopStall := alarm.WithIdleTimeout(ctx, inMinutes(config.StallTimeoutMin),
		overrun{fmt.Sprintf("it gave no output for %g min (stallTimeoutMin)", config.StallTimeoutMin), protocol.OutcomeSilent},
		func() bool { return l.heard.Swap(false) || l.busy.Load() || l.acting.Load() })
	if deadline := t.budget.Deadline; !deadline.IsZero() {
		go func() {
			if outlasts(ctx, t.Run.Parent(), deadline) {
				l.end(overrun{"the time given to --until has passed", protocol.OutcomeStopped})
			}
		}()
	}
	return ctx, func() {
		if reached, ok := errors.AsType[overrun](context.Cause(ctx)); ok && !t.state.Turn.Posted {
			l.reached = reached
			t.Warn("%s's turn was ended, as %s. The files it changed are kept.", t.launch.Name, reached)
		}
		stopStall()
		stopTimeout()
		l.end(nil)
	}
}

// outlasts waits for ctx to end or the deadline's grace to pass, and reports
// whether the grace passed. The user may withdraw the time or put it off meanwhile.
func outlasts(ctx context.Context, run runs.Run, deadline protocol.Time) bool {
	for !deadline.IsZero() {
		if <-alarm.At(ctx, deadline.Add(deadlineGrace)); ctx.Err() != nil {
			return false
		}
		// The inbox is read first, so a request that leaves it meanwhile is in the state.
		pending, _, inboxErr := run.Inbox().List()
		state, err := ledger.Read(run)
		if inboxErr != nil || err != nil {
			return true
		}
		for _, request := range pending {
			state.Foresee(request)
		}
		if state.Deadline.Equal(deadline.Time) {
			return true
		}
		deadline = state.Deadline
	}
	return false
}

func inMinutes(minutes float64) time.Duration { return time.Duration(minutes * float64(time.Minute)) }

func (t *turn) agentHeard(busy bool) {
	t.limits.heard.Store(true)
	t.limits.busy.Store(busy)
}

// countCost takes an event as a sign of life, and ends the turn if the cost that it reports is over the limit.
func (t *turn) countCost(event protocol.Event) {
	t.limits.heard.Store(true)
	if event.Type != protocol.EventUsage || event.Usage.CostUSD == 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	over := t.overspends(event.Usage)
	if over || event.Usage.CostUSD >= t.state.Turn.Spending.CostUSD+journaledUSD {
		_ = t.must(t.ledger.Record(protocol.Entry{Spending: &event.Usage}))
	}
	if over && !t.state.Turn.Posted {
		t.limits.end(overrun{"the run has spent its maxCostUsd", protocol.OutcomeStopped})
	}
}

// overspends counts all that the turn has used so far, and reports whether it has helped to use up the money.
func (t *turn) overspends(usage protocol.Usage) bool {
	return t.countSpend(t.state.Spend().CostUSD+usage.CostUSD).Spent() && usage.CostUSD > 0
}

// priceList prices a turn's tokens. It is safe for concurrent use.
func (t *turn) priceList() func(price.Tokens) float64 {
	config := t.team.Config
	var told sync.Once
	return func(used price.Tokens) float64 {
		usd, guess := price.Of(used, config.Prices)
		switch {
		case guess.As == "":
		case config.MaxCostUSD > 0:
			told.Do(func() {
				t.Note("AutoDev's prices of %s have none for %.80s, so maxCostUsd counts it as the dearest, %s. To correct that, add it to prices in .autodev/config.json.",
					price.Date, cmp.Or(used.Model, t.launch.Name+"'s model"), guess.As)
			})
		case !guess.MakerKnown:
			return 0 // It may well be free, and no limit rests on the figure.
		}
		return usd
	}
}
