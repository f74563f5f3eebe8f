package board

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	etcd "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
)

const (
	// callTimeout is how long a call waits for an etcd that is away.
	callTimeout = 30 * time.Second
	retryPause  = 100 * time.Millisecond
	// pingInterval finds a dead connection. Etcd drops clients that ping much more often.
	pingInterval = 10 * time.Second
)

// ErrUnreachable is a call that etcd did not answer in time. A later one may succeed.
var ErrUnreachable = errors.New("etcd does not answer")

// ErrGone refuses a write to a board whose Guard is absent.
var ErrGone = errors.New("the swarm has been removed from the board")

// Etcd is the board of several machines.
type Etcd struct {
	client *etcd.Client
	// Guard, if set, is a key without which the board takes no write.
	Guard string
}

// Dial connects to etcd, and fails at once if it is away or refuses.
func Dial(ctx context.Context, settings protocol.BoardSettings) (Board, error) {
	secure, err := needsTLS(settings)
	if err != nil {
		return nil, err
	}
	reconnect := backoff.Config{BaseDelay: retryPause, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 2 * time.Second}
	config := etcd.Config{
		Endpoints: settings.Endpoints, Logger: zap.NewNop(),
		DialKeepAliveTime: pingInterval, DialKeepAliveTimeout: pingInterval,
		DialOptions: []grpc.DialOption{grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: pingInterval})},
	}
	var askedForCert atomic.Bool
	if secure {
		if config.TLS, err = mutualTLS(settings, func() { askedForCert.Store(true) }); err != nil {
			return nil, err
		}
	}
	client, err := etcd.New(config)
	if err != nil {
		return nil, err
	}
	b := Etcd{client: client}
	if err = b.probe(ctx); err != nil {
		err = fmt.Errorf("%w at %s (%s); check that it runs there, and the certificates if any",
			ErrUnreachable, strings.Join(settings.Endpoints, ", "), status.Convert(err).Message())
	} else if secure && !askedForCert.Load() {
		err = errors.New("etcd lets in clients that have no certificate; start it with --client-cert-auth and --trusted-ca-file")
	}
	if err != nil {
		_ = b.Close()
		return nil, err
	}
	return b, nil
}

// probe calls gRPC directly, as etcd's client would retry until the deadline and not say what failed.
func (b Etcd) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := etcdserverpb.NewKVClient(b.client.ActiveConnection()).Range(ctx, &etcdserverpb.RangeRequest{Key: []byte(etcdRoot)}, grpc.WaitForReady(false))
	return err
}

const etcdRoot = "autodev/"

// etcdFolder ends in two slashes, so that it is no prefix of a subfolder's keys.
func etcdFolder(folder string) string { return etcdRoot + folder + "//" }

func etcdKey(key string) string {
	folder, name := path.Split(key)
	return etcdFolder(strings.TrimSuffix(folder, "/")) + name
}

// retrying repeats a call while etcd is restarting or electing a leader.
func retrying[T any](ctx context.Context, call func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, ErrUnreachable)
	defer cancel()
	for {
		answer, err := call(ctx)
		if err != nil && ctx.Err() != nil {
			return answer, context.Cause(ctx)
		} else if !isTransient(err) {
			return answer, err
		}
		time.Sleep(retryPause)
	}
}

func isTransient(err error) bool {
	if own, ok := errors.AsType[rpctypes.EtcdError](err); ok {
		return own.Code() == codes.Unavailable
	}
	return status.Code(err) == codes.Unavailable
}

// Get implements Board.
func (b Etcd) Get(ctx context.Context, key string) ([]byte, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	value, _, err := b.get(ctx, key)
	return value, err
}

// get gives an absent key the revision 0, as etcd's comparisons do.
func (b Etcd) get(ctx context.Context, key string) (value []byte, revision int64, err error) {
	answer, err := retrying(ctx, func(ctx context.Context) (*etcd.GetResponse, error) { return b.client.Get(ctx, etcdKey(key)) })
	if err != nil || len(answer.Kvs) == 0 {
		return nil, 0, err
	}
	return answer.Kvs[0].Value, answer.Kvs[0].ModRevision, nil
}

// List implements Board.
func (b Etcd) List(ctx context.Context, folder string) ([]Entry, error) {
	if err := checkKey(folder); err != nil {
		return nil, err
	}
	answer, err := retrying(ctx, func(ctx context.Context) (*etcd.GetResponse, error) {
		return b.client.Get(ctx, etcdRoot+folder+"/", etcd.WithPrefix())
	})
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, kv := range answer.Kvs {
		entries = append(entries, Entry{strings.Replace(string(kv.Key[len(etcdRoot):]), "//", "/", 1), kv.Value})
	}
	slices.SortFunc(entries, byKey)
	return entries, nil
}

// Clear deletes the keys that List gives.
func (b Etcd) Clear(ctx context.Context, folder string) error {
	if err := checkKey(folder); err != nil {
		return err
	}
	_, err := retrying(ctx, func(ctx context.Context) (*etcd.DeleteResponse, error) {
		return b.client.Delete(ctx, etcdRoot+folder+"/", etcd.WithPrefix())
	})
	return err
}

// Swap implements Board.
func (b Etcd) Swap(ctx context.Context, key string, old, value []byte) (bool, error) {
	if err := checkEntry(key, value); err != nil {
		return false, err
	}
	if len(old) == 0 {
		return b.swap(ctx, key, 0, value, etcd.NoLease)
	}
	// Both values might not fit in one request, so the old one goes by its revision.
	for {
		current, revision, err := b.get(ctx, key)
		if err != nil || !bytes.Equal(current, old) {
			return false, err
		}
		if swapped, err := b.swap(ctx, key, revision, value, etcd.NoLease); swapped || err != nil {
			return swapped, err
		}
	}
}

// swap tries again when an answer is lost, and then knows its own write by what the key holds.
func (b Etcd) swap(ctx context.Context, key string, revision int64, value []byte, lease etcd.LeaseID) (bool, error) {
	key = etcdKey(key)
	holdsOld, store := etcd.Compare(etcd.ModRevision(key), "=", revision), etcd.OpPut(key, string(value), etcd.WithLease(lease))
	if len(value) == 0 {
		store = etcd.OpDelete(key)
	}
	conditions, otherwise := []etcd.Cmp{holdsOld}, []etcd.Op{etcd.OpGet(key)}
	if b.Guard != "" {
		conditions = append(conditions, etcd.Compare(etcd.CreateRevision(etcdKey(b.Guard)), ">", 0))
		otherwise = append(otherwise, etcd.OpGet(etcdKey(b.Guard), etcd.WithCountOnly()))
	}
	tries := 0
	answer, err := retrying(ctx, func(ctx context.Context) (*etcd.TxnResponse, error) {
		tries++
		return b.client.Txn(ctx).If(conditions...).Then(store).Else(otherwise...).Commit()
	})
	if err == nil && !answer.Succeeded && b.Guard != "" && answer.Responses[1].GetResponseRange().Count == 0 {
		return false, ErrGone
	}
	if err != nil || answer.Succeeded || tries == 1 {
		return err == nil && answer.Succeeded, err
	}
	found := answer.Responses[0].GetResponseRange().Kvs
	switch {
	case len(found) == 1 && bytes.Equal(found[0].Value, value) && found[0].Lease == int64(lease), len(found) == 0 && len(value) == 0:
		return true, nil
	case len(found) == 1 && revision == 0 && found[0].Version == 1:
		return false, nil // another writer made it
	}
	return false, fmt.Errorf("%w: its answer about %s was lost, and the key has changed since", ErrUnreachable, key)
}

// Watch implements Board.
func (b Etcd) Watch(ctx context.Context, folder string) (<-chan struct{}, error) {
	if err := checkKey(folder); err != nil {
		return nil, err
	}
	changed := alarm.NewWakeup()
	go func() {
		// A compaction or the loss of etcd's leader ends a watch. The notice that
		// a new one has begun is a signal too, and so covers any gap before it.
		for ctx.Err() == nil && b.client.Ctx().Err() == nil {
			for response := range b.client.Watch(etcd.WithRequireLeader(ctx), etcdFolder(folder), etcd.WithPrefix(), etcd.WithCreatedNotify()) {
				if response.Err() == nil {
					changed.Send()
				}
			}
			time.Sleep(retryPause)
		}
	}()
	return changed, nil
}

// Close implements Board.
func (b Etcd) Close() error {
	if err := b.client.Close(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
