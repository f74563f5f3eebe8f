package capacity

import (
	"context"
	"fmt"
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

// due reports whether the account's source may be asked.
func (r record) due(account protocol.Account, now time.Time) bool {
	within := func(at protocol.Time, span time.Duration) bool {
		return now.Sub(at.Time).Abs() < span // Abs, so that a clock set back does not freeze the cache.
	}
	switch {
	case r.Probe != account.Probe:
		return true
	case account.Probe == "" && within(r.ReadAt, cacheFor):
		return false // A turn has brought what the program would say. A probe may know more.
	}
	return !within(r.AskedAt, cacheFor<<min(max(r.Failures-1, 0), maxDoublings))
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
		r.AskedAt, r.Probe = protocol.At(time.Now()), account.Probe
		if err != nil {
			r.Failures, r.Problem = r.Failures+1, err.Error()
			return
		}
		r.Failures, r.Problem = 0, ""
		if len(reading.Windows) > 0 {
			if anyFull(r.windowsAt(time.Now())) && !anyFull(reading.Windows) {
				r.RefusedUntil = protocol.Time{} // The limit has lifted early, as after an upgrade.
			}
			r.Reading, r.ReadAt = reading, r.AskedAt
		}
	})
}
