package board

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	etcd "go.etcd.io/etcd/client/v3"
)

func (b etcdBoard) Lease(ctx context.Context, key string, value []byte, ttl time.Duration) (Lease, error) {
	if len(value) == 0 {
		return nil, errEmptyLease
	} else if err := checkEntry(key, value); err != nil {
		return nil, err
	}
	granted, err := retrying(ctx, func(ctx context.Context) (*etcd.LeaseGrantResponse, error) {
		return b.client.Grant(ctx, int64(math.Ceil(ttl.Seconds())))
	})
	if err != nil {
		return nil, err
	}
	renewing, stop := context.WithCancel(b.client.Ctx())
	l := etcdLease{b.client, granted.ID, renewing.Done(), stop}
	renewals, err := b.client.KeepAlive(renewing, l.id)
	created := false
	if err == nil {
		created, err = b.swap(ctx, key, 0, value, l.id)
	}
	if !created {
		stop() // it lapses by itself
		return nil, cmp.Or(err, ErrTaken)
	}
	go func() {
		defer stop()
		for range renewals { //nolint:revive // the client closes it once ttl passes with no renewal
		}
	}()
	return l, nil
}

type etcdLease struct {
	client *etcd.Client
	id     etcd.LeaseID
	lost   <-chan struct{}
	stop   func()
}

func (l etcdLease) Lost() <-chan struct{} { return l.lost }

func (l etcdLease) Release(ctx context.Context) error {
	l.stop()
	_, err := retrying(ctx, func(ctx context.Context) (*etcd.LeaseRevokeResponse, error) { return l.client.Revoke(ctx, l.id) })
	if errors.Is(err, rpctypes.ErrLeaseNotFound) {
		return nil
	}
	return err
}

func (b etcdBoard) Watch(ctx context.Context, folder string) (<-chan struct{}, error) {
	if err := checkKey(folder); err != nil {
		return nil, err
	}
	changed := make(chan struct{}, 1)
	go func() {
		// A compaction or the loss of etcd's leader ends a watch. The notice that
		// a new one has begun is a signal too, and so covers any gap before it.
		for ctx.Err() == nil && b.client.Ctx().Err() == nil {
			for response := range b.client.Watch(etcd.WithRequireLeader(ctx), etcdFolder(folder), etcd.WithPrefix(), etcd.WithCreatedNotify()) {
				if response.Err() == nil {
					signal(changed)
				}
			}
			time.Sleep(retryPause)
		}
	}()
	return changed, nil
}
