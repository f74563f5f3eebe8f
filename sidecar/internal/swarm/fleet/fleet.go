// Package fleet is all that a swarm does because it has several machines: leases
// and halts on the board, and code at the remote. On one machine it does nothing.
package fleet

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/acts"
	"autodev/sidecar/internal/swarm/host"
	"autodev/sidecar/internal/workspace"
)

// Fleet is the other machines of a swarm, as one of them sees them. Unless its host is Shared, there are none.
type Fleet struct {
	*host.Host
	Start Start
	place place.Place
	lease *board.Lease

	// ledger is the run's own. Only its engine uses these three.
	ledger *ledger.Ledger
	// relayed is the last post that has been looked at for a lead on another machine.
	relayed int64
	// Stopped is why the run has stopped on another machine, once Sync has learned that it has.
	Stopped *rules.Stop

	// target is the project's own, and remote its remote. Join opens them.
	target *workspace.Target
	remote forge.Remote
	// moving is held while the target moves, here or at the remote. It guards the next three.
	moving sync.Mutex
	// claimed is the last epoch that this host claimed at the remote, and published the tip that it last sent there.
	claimed   int
	published string
	// followed is when the last fetch of the target began.
	followed time.Time

	// relisting is held while the board's listing is read or changed. listing is this machine's copy.
	relisting sync.Mutex
	listing   atomic.Pointer[place.Listing]
	// expecting counts the waits for a worker that have yet to run out.
	expecting atomic.Int32

	// threads holds a *sharedThread for each address.
	threads sync.Map
}

// Start is how a host came to be started.
type Start struct {
	// ByUser is false after a crash, a lost connection, and on a worker. From is the status that the user started the run from.
	ByUser bool
	From   protocol.Status
	// CutOff ends all that the host runs at once, with ErrCutOff as the cause.
	CutOff func()
}

// New knows of no other machine until it is opened.
func New(h *host.Host, l *ledger.Ledger, start Start) *Fleet {
	f := &Fleet{Host: h, ledger: l, Start: start}
	f.listing.Store(&place.Listing{})
	return f
}

// Open finds the run's board, and opens the host's log on it. Call Leave even after an error.
func (f *Fleet) Open(ctx context.Context) (err error) {
	if err := f.shareAgain(ctx); err != nil {
		return err
	}
	if f.place, err = place.Open(ctx, f.Run, f.ID); err != nil {
		return err
	}
	if etcd, shared := f.place.Board.(board.Etcd); shared {
		if err := f.enlist(ctx, etcd); err != nil {
			return err
		}
	}
	f.Log, err = acts.Open(ctx, f.place.Acts())
	return err
}

// shareAgain puts back in etcd and at the remote a run that was withdrawn from them, and has been started again.
func (f *Fleet) shareAgain(ctx context.Context) error {
	sharing, shared := f.Run.Sharing(f.ID)
	if !shared {
		return nil
	}
	if copied, err := place.Own(f.Run, f.ID).Acts().Begun(ctx); !copied || err != nil {
		return err
	}
	sharing.Withdrawn = false
	if err := f.Run.Share(f.ID, sharing); err != nil {
		return err
	}
	if err := forge.RefsOf(f.Run.Project.Root, f.ID).PutBack(ctx, sharing.Work); err != nil {
		return err
	}
	return place.ShareAgain(ctx, f.Run, f.ID)
}
