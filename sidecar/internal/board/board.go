// Package board keeps a swarm's shared state: keys with compare-and-swap and watches, in files
// on this machine or in etcd, which also has leases. It stores bytes and decides nothing.
package board

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Board is safe for concurrent use, by any number of processes. A key is a
// path such as "RUN/hosts/laptop", and its folder is all but the last part.
// What a call has seen or stored is durable, and every later call sees it.
type Board interface {
	// Get returns nil if the key is absent.
	Get(ctx context.Context, key string) ([]byte, error)
	// List returns the keys at any depth in a folder, sorted.
	List(ctx context.Context, folder string) ([]Entry, error)
	// Swap stores value if the key holds old, and reports whether it did. Nil
	// or empty stands for absent, so Swap also creates and deletes. After an
	// error the value may or may not have been stored.
	Swap(ctx context.Context, key string, old, value []byte) (bool, error)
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
