package capacity

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

const (
	// cacheFor is the least time between two readings of one account.
	cacheFor = 300 * time.Second
	// maxDoublings bounds the back-off from a failing source, at 40 minutes.
	maxDoublings = 3
	readLimit    = 20 * time.Second
	lockRetry    = 25 * time.Millisecond
)

// due reports whether the account's source may be asked. What turns report is
// no reason not to: they leave windows out, such as another model's.
func (r record) due(account protocol.Account, now time.Time) bool {
	// Abs, so that a clock set back does not freeze the cache.
	return r.Probe != account.Probe || now.Sub(r.AskedAt.Time).Abs() >= cacheFor<<min(max(r.Failures-1, 0), maxDoublings)
}

// refresh takes a reading if one is due. Whoever comes meanwhile waits for it, and takes none.
func (m Machine) refresh(ctx context.Context, account protocol.Account) error {
	read := m.Read
	if account.Probe != "" {
		read = m.probe
	}
	if read == nil || !m.load(account).due(account, time.Now()) {
		return nil
	}
	if err := journal.MkdirAll(m.Dir()); err != nil {
		return err
	}
	limited, cancel := context.WithTimeoutCause(ctx, readLimit, fmt.Errorf("no answer within %s", readLimit))
	defer cancel()
	lock := flock.New(m.path(account.Name, ".reading.lock"))
	if _, err := lock.TryLockContext(limited, lockRetry); err != nil {
		return err
	}
	defer lock.Close()
	if !m.load(account).due(account, time.Now()) {
		return nil
	}
	reading, err := read(limited, account)
	if ctx.Err() != nil {
		return ctx.Err() // The source is not at fault.
	}
	return m.update(account, func(r *record) {
		now := time.Now()
		if len(reading.Windows) > 0 && r.ReadAt.After(r.AskedAt.Time) && now.Sub(r.ReadAt.Time).Abs() < cacheFor {
			reading = r.atLeastAsUsed(reading, now)
		}
		r.AskedAt, r.Probe = protocol.At(now), account.Probe
		if err != nil {
			r.Failures, r.Problem = r.Failures+1, err.Error()
			return
		}
		r.Failures, r.Problem = 0, ""
		if len(reading.Windows) > 0 {
			// A limit may lift early, as after an upgrade.
			lifted := func(full func(protocol.Window) bool) bool {
				return slices.ContainsFunc(r.windowsAt(now), full) && !slices.ContainsFunc(reading.Windows, full)
			}
			if lifted(func(w protocol.Window) bool { return isFull(w) && w.Model == "" }) {
				r.RefusedUntil = protocol.Time{}
			}
			r.Refusals = slices.DeleteFunc(r.Refusals, func(refusal protocol.Refusal) bool {
				return lifted(func(w protocol.Window) bool { return isFull(w) && w.Model != "" && limitsModel(w, refusal.Model) })
			})
			r.Reading, r.ReadAt = reading, r.AskedAt
		}
	})
}

// atLeastAsUsed keeps a source that lags from undoing what a turn has just reported.
func (r record) atLeastAsUsed(reading protocol.Reading, now time.Time) protocol.Reading {
	merged := protocol.Reading{Windows: slices.Clone(reading.Windows), Overage: reading.Overage || r.Reading.Overage && !r.resetSinceRead(now)}
	for _, known := range r.windowsAt(now) {
		for i, w := range merged.Windows {
			if w.ID == known.ID && w.UsedPercent < known.UsedPercent {
				merged.Windows[i] = known
			}
		}
	}
	return merged
}
