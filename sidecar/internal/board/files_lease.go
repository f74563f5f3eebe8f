package board

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/proc"
)

const leaseSuffix = ".lease"

var errEmptyLease = errors.New("a lease needs a value")

// leaseRecord lasts exactly as long as its holder. On one machine the system
// knows who is alive, so there is no heartbeat, and sleep ends no lease.
type leaseRecord struct {
	ID     string           `json:"id"`
	Holder protocol.Process `json:"holder"`
	Value  []byte           `json:"value"`
}

func (d folder) leasePath(name string) string {
	return filepath.Join(d.liveDir(), escape(name)+leaseSuffix)
}

// lease is zero if there is none. One that a power cut tore has no live holder either.
func (d folder) lease(name string) leaseRecord {
	held, err := journal.ReadJSON[leaseRecord](d.leasePath(name))
	if err != nil || !proc.Alive(held.Holder) {
		return leaseRecord{}
	}
	return held
}

func (d folder) leases() map[string]leaseRecord {
	leases := map[string]leaseRecord{}
	names, _ := namesIn(d.liveDir(), leaseSuffix) // no folder, no leases
	for _, name := range names {
		if held := d.lease(name); held.ID != "" {
			leases[name] = held
		}
	}
	return leases
}

// Lease implements Board.
func (f Files) Lease(ctx context.Context, key string, value []byte, _ time.Duration) (Lease, error) {
	if len(value) == 0 {
		return nil, errEmptyLease
	}
	l := &fileLease{id: rand.Text(), lost: make(chan struct{})}
	l.folder, l.name = f.locate(key)
	record, err := json.Marshal(leaseRecord{l.id, proc.Self(), value})
	if err := errors.Join(err, checkEntry(key, value)); err != nil {
		return nil, err
	}
	err = l.folder.writing(ctx, func() error {
		if current, err := l.folder.get(l.name); err != nil {
			return err
		} else if current != nil {
			return ErrTaken
		}
		return journal.WriteCache(l.folder.leasePath(l.name), record)
	})
	if err != nil {
		return nil, err
	}
	return l, nil
}

type fileLease struct {
	folder   folder
	name, id string
	lost     chan struct{}
	once     sync.Once
}

func (l *fileLease) Lost() <-chan struct{} { return l.lost }

func (l *fileLease) Release(ctx context.Context) error {
	l.once.Do(func() { close(l.lost) })
	return l.folder.reading(ctx, func() error {
		if l.folder.lease(l.name).ID != l.id {
			return nil
		}
		return os.RemoveAll(l.folder.leasePath(l.name))
	})
}

// Watch implements Board.
func (f Files) Watch(ctx context.Context, folder string) (<-chan struct{}, error) {
	if err := checkKey(folder); err != nil {
		return nil, err
	}
	d := f.folder(folder)
	rung, err := journal.Watch(ctx, d.liveDir())
	if err != nil {
		return nil, err
	}
	changed := make(chan struct{}, 1)
	awaited := map[protocol.Process]bool{}
	// A holder's death changes no file.
	awaitHolders := func() {
		for _, held := range d.leases() {
			if !awaited[held.Holder] {
				awaited[held.Holder] = true
				go func() {
					if proc.Await(ctx, held.Holder) == nil {
						signal(changed)
					}
				}()
			}
		}
	}
	awaitHolders()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-rung:
				awaitHolders()
				signal(changed)
			}
		}
	}()
	return changed, nil
}
