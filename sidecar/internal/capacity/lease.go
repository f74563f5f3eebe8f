package capacity

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

// ErrHeld means that every slot of an account is leased.
var ErrHeld = errors.New("every slot is leased")

// Lease is one slot of an account. It is a lock on a file, so it lapses when its process dies.
type Lease struct {
	protocol.Lease
	lock *flock.Flock
}

// Release frees the slot. It may be called twice, and on nil.
func (l *Lease) Release() {
	if l == nil || !l.lock.Locked() {
		return
	}
	_ = l.lock.Close() // Closing drops the lock, whatever it reports.
	// Dropping a lock changes no file, so this write wakes whoever watches the folder.
	_ = os.WriteFile(filepath.Join(filepath.Dir(l.lock.Path()), "released"), []byte(l.Account), 0o600)
}

// Lease takes a free slot of an account, or fails with ErrHeld. Holder says who has it, for people.
func (m Machine) Lease(account protocol.Account, holder string) (*Lease, error) {
	all, err := m.lockLeases()
	if err != nil {
		return nil, err
	}
	defer all.Close()
	for slot := 1; slot <= max(account.Slots, 1); slot++ {
		path := filepath.Join(m.LeaseDir(), fmt.Sprintf("%s.%d", account.Name, slot))
		lease := &Lease{
			Lease: protocol.Lease{Account: account.Name, Slot: slot, Holder: holder, PID: os.Getpid(), Since: protocol.At(time.Now())},
			lock:  flock.New(path + ".lock"),
		}
		if free, err := lease.lock.TryLock(); err != nil {
			return nil, err
		} else if !free {
			continue
		}
		if err := journal.CacheJSON(path+".json", lease.Lease); err != nil {
			lease.Release()
			return nil, err
		}
		return lease, nil
	}
	return nil, fmt.Errorf("account %s: %w", account.Name, ErrHeld)
}

// Leases lists the slots that are held now.
func (m Machine) Leases() ([]protocol.Lease, error) {
	all, err := m.lockLeases()
	if err != nil {
		return nil, err
	}
	defer all.Close()
	names, err := fs.Glob(os.DirFS(m.LeaseDir()), "*.json")
	if err != nil {
		return nil, err
	}
	leases := []protocol.Lease{}
	for _, name := range names {
		path := filepath.Join(m.LeaseDir(), name)
		lock := flock.New(strings.TrimSuffix(path, ".json") + ".lock")
		free, err := lock.TryLock()
		if err = errors.Join(err, lock.Close()); err != nil {
			return nil, err
		}
		if free {
			continue
		}
		lease, err := journal.ReadJSON[protocol.Lease](path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		leases = append(leases, lease)
	}
	return leases, nil
}

// LeaseDir changes whenever a lease is taken or released, but not when its holder dies.
func (m Machine) LeaseDir() string { return filepath.Join(m.Dir(), "leases") }

// lockLeases lets one process at a time take or list leases. Listing tests each slot's
// lock by taking it, which would make a free slot look held to anyone else.
func (m Machine) lockLeases() (io.Closer, error) {
	return journal.Lock(filepath.Join(m.LeaseDir(), "desk.lock"))
}
