package board

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	etcd "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
)

// ErrTaken refuses a lease on a key that exists.
var ErrTaken = errors.New("the key is taken")

// Lease is a key that AutoDev keeps alive.
type Lease struct{ session *concurrency.Session }

// Lease creates a key that lasts until it is released, or at most ttl
// longer than this process. It returns ErrTaken if the key exists.
func (b Etcd) Lease(ctx context.Context, key string, value []byte, ttl time.Duration) (*Lease, error) {
	if len(value) == 0 {
		return nil, errors.New("a lease needs a value")
	} else if err := checkEntry(key, value); err != nil {
		return nil, err
	}
	session, err := retrying(ctx, func(ctx context.Context) (*concurrency.Session, error) {
		granted, err := b.client.Grant(ctx, int64(math.Ceil(ttl.Seconds())))
		if err != nil {
			return nil, err
		}
		return concurrency.NewSession(b.client, concurrency.WithLease(granted.ID))
	})
	if err != nil {
		return nil, err
	}
	if created, err := b.swap(ctx, key, 0, value, session.Lease()); !created {
		session.Orphan() // it lapses by itself
		return nil, cmp.Or(err, ErrTaken)
	}
	return &Lease{session}, nil
}

// Lost is closed once the lease may have lapsed, or has been released.
func (l *Lease) Lost() <-chan struct{} { return l.session.Done() }

// Release deletes the key, unless it is someone else's by now.
func (l *Lease) Release(ctx context.Context) error {
	l.session.Orphan()
	_, err := retrying(ctx, func(ctx context.Context) (*etcd.LeaseRevokeResponse, error) {
		return l.session.Client().Revoke(ctx, l.session.Lease())
	})
	if errors.Is(err, rpctypes.ErrLeaseNotFound) {
		return nil
	}
	return err
}
