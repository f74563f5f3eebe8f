// Package board keeps a swarm's shared state: keys with compare-and-swap, leases
// and watches, in files on this machine or in etcd. It stores bytes and decides nothing.
package board

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Board is safe for concurrent use, by any number of processes. A key is a
// path such as "RUN/hosts/laptop", and its folder is all but the last part.
// What a call has seen or stored is durable, and every later call sees it.
type Board interface {
	// Get returns nil if the key is absent.
	Get(ctx context.Context, key string) ([]byte, error)
	// List returns the keys directly in a folder, sorted.
	List(ctx context.Context, folder string) ([]Entry, error)
	// Under returns the keys at any depth in a folder, sorted.
	Under(ctx context.Context, folder string) ([]Entry, error)
	// Clear deletes those keys.
	Clear(ctx context.Context, folder string) error
	// Swap stores value if the key holds old, and reports whether it did. Nil
	// or empty stands for absent, so Swap also creates and deletes. After an
	// error the value may or may not have been stored.
	Swap(ctx context.Context, key string, old, value []byte) (bool, error)
	// Lease creates a key that lasts until it is released, or at most ttl
	// longer than this process. It returns ErrTaken if the key exists.
	Lease(ctx context.Context, key string, value []byte, ttl time.Duration) (Lease, error)
	// Watch signals, until ctx ends, whenever a key directly in the folder may
	// have changed since Watch returned. Signals merge: the receiver looks for itself.
	Watch(ctx context.Context, folder string) (<-chan struct{}, error)
	Close() error
}

// Entry is a key and its value.
type Entry struct {
	Key   string
	Value []byte
}

func byKey(a, b Entry) int { return strings.Compare(a.Key, b.Key) }

// Lease is a key that AutoDev keeps alive.
type Lease interface {
	// Lost is closed once the lease may have lapsed, or has been released.
	Lost() <-chan struct{}
	// Release deletes the key, unless it is someone else's by now.
	Release(ctx context.Context) error
}

// ErrTaken refuses a lease on a key that exists.
var ErrTaken = errors.New("the key is taken")

// ErrGone refuses a write to a board that is Guarded by a key which is absent.
var ErrGone = errors.New("the swarm has been removed from the board")

// MaxValueBytes is below the size of request that etcd takes by default.
const MaxValueBytes = 1 << 20

func checkKey(key string) error {
	if slices.Contains(strings.Split(key, "/"), "") {
		return fmt.Errorf("the board's key %q has an empty part", key)
	}
	return nil
}

func checkEntry(key string, value []byte) error {
	if len(value) > MaxValueBytes {
		return fmt.Errorf("%s would hold %d bytes, and the board takes at most %d", key, len(value), MaxValueBytes)
	}
	return checkKey(key)
}

func signal(changed chan<- struct{}) {
	select {
	case changed <- struct{}{}:
	default:
	}
}
