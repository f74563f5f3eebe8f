package place

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/runs"
)

// ErrNotAlone means that a swarm cannot be withdrawn yet.
var ErrNotAlone = errors.New("a machine has yet to leave it")

// Withdraw stops a swarm on every machine, copies its keys to the run's own board, and
// deletes them from etcd. It can be cut short at any point, and repeated.
func Withdraw(ctx context.Context, run runs.Run, id, machine string, stop protocol.StatusChange) error {
	own := Own(run, id)
	shared, err := named(ctx, run, id)
	if err != nil {
		return err
	}
	defer shared.Board.Close()
	etcd, onEtcd := shared.Board.(board.Etcd)
	if !onEtcd {
		return nil // the user has given up on sharing it meanwhile
	}
	copied, err := own.Acts().Begun(ctx)
	if err != nil {
		return err
	}
	if !copied {
		if err := shared.Stop(ctx, machine, stop); err != nil {
			return err
		}
		if err := shared.awaitAlone(ctx, machine); err != nil {
			return err
		}
		if err := shared.copyTo(ctx, own); err != nil {
			return err
		}
	}
	// The listing goes first, since no worker can write without it.
	if err := shared.set(ctx, listingKey(id), nil); err != nil {
		return err
	}
	if err := shared.copyLaterActs(ctx, own); err != nil {
		return err
	}
	return etcd.Clear(ctx, id)
}

// ShareAgain takes back a Withdraw.
func ShareAgain(ctx context.Context, run runs.Run, id string) error {
	own := Own(run, id)
	shared, err := named(ctx, run, id)
	if err != nil {
		return err
	}
	defer shared.Board.Close()
	if err := own.copyTo(ctx, shared); err != nil {
		return err
	}
	return own.set(ctx, own.Acts().FirstKey(), nil)
}

// awaitAlone returns once the other machines have left, and so have pushed and posted all that they will.
func (p Place) awaitAlone(ctx context.Context, machine string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed, err := p.Board.Watch(ctx, p.Hosts())
	if err != nil {
		return err
	}
	for {
		leases, err := p.Board.List(ctx, p.Hosts())
		other := slices.IndexFunc(leases, func(lease board.Entry) bool { return string(lease.Value) != machine })
		if other < 0 {
			return err
		}
		if alarm.Await(ctx, changed) != nil {
			return fmt.Errorf("%w: %.60q", ErrNotAlone, leases[other].Value)
		}
	}
}

// copyTo stores the first act last, as a swarm is read from the run's own board once that has it.
func (p Place) copyTo(ctx context.Context, to Place) error {
	entries, err := p.Board.List(ctx, p.Run)
	if err != nil {
		return err
	}
	listing, err := p.Board.Get(ctx, listingKey(p.Run))
	if err != nil {
		return err
	}
	entries = append(entries, board.Entry{Key: listingKey(p.Run), Value: listing})
	for _, last := range []bool{false, true} {
		for _, entry := range entries {
			if last == (entry.Key == p.Acts().FirstKey()) && !strings.HasPrefix(entry.Key, p.Hosts()+"/") {
				if err := to.set(ctx, entry.Key, entry.Value); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// copyLaterActs adds those that a user sent from a worker while copyTo was at work.
func (p Place) copyLaterActs(ctx context.Context, to Place) error {
	var last int64
	err := to.Acts().After(ctx, 0, func(n int64, _ protocol.Act) error {
		last = n
		return nil
	})
	if err != nil {
		return err
	}
	return p.Acts().After(ctx, last, func(n int64, act protocol.Act) error {
		_, err := to.Acts().Append(ctx, n, act)
		return err
	})
}

// set stores a value whatever the key holds. Nil deletes it.
func (p Place) set(ctx context.Context, key string, value []byte) error {
	return p.update(ctx, key, func([]byte) ([]byte, error) { return value, nil })
}
