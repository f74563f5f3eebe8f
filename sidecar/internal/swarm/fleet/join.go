package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project/settings"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm/host"
)

const defaultLease = 15 * time.Second

// shared is the fleet of a swarm whose board other machines reach.
type shared struct {
	*host.Host
	place    place.Place
	start    Start
	settings protocol.Settings
	lease    board.Lease

	// ledger is the run's own. Only its engine uses these three.
	ledger *ledger.Ledger
	// relayed is the last post that has been looked at for a lead on another machine.
	relayed int64
	stopped *rules.Stop

	// moving is held while the target moves, here or at the remote. It guards the next three.
	moving sync.Mutex
	// claimed is the last epoch that this host claimed at the remote, and published the tip that it last sent there.
	claimed   int
	published string
	// followed is when the last fetch of the target began.
	followed time.Time

	// relisting is held while the board's listing is read or changed.
	relisting sync.Mutex
	// mu guards the copy of the listing, and the time until which workers are expected.
	mu        sync.Mutex
	listing   place.Listing
	expecting time.Time

	// threads holds a *sharedThread for each address.
	threads sync.Map
}

// enlist takes the machine's name on the board.
func (f *shared) enlist(ctx context.Context) (err error) {
	if f.settings, err = settings.Read(f.Run.Project.Home()); err != nil {
		return err
	}
	f.Name, f.Shared, f.Accounts.WorkerLanes = place.MachineName(f.settings), true, f.settings.Worker.Lanes
	if err := forge.CheckRemote(ctx, f.Run.Project.Root); err != nil {
		return fmt.Errorf(`as the machine's settings name a "board", %w`, err)
	}
	if err := cmp.Or(f.Run.Share(f.ID, runs.Sharing{Clone: f.Clone}), f.takeLease(ctx)); err != nil {
		return err
	}
	f.Workers.Go(func() {
		select {
		case <-f.lease.Lost():
			f.start.CutOff()
		case <-f.Ctx.Done():
		}
	})
	f.listing, err = f.place.Listing(ctx)
	return err
}

// takeLease waits for the one that this machine held before it died, or was cut off, to lapse.
func (f *shared) takeLease(ctx context.Context) error {
	ttl := cmp.Or(time.Duration(f.settings.Board.LeaseSec)*time.Second, defaultLease)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed, err := f.place.Board.Watch(ctx, f.place.Hosts())
	for tooLong := time.After(2*ttl + defaultLease); err == nil; {
		if f.lease, err = f.place.Board.Lease(ctx, f.place.Hosts()+"/"+f.Name, []byte(f.Name), ttl); !errors.Is(err, board.ErrTaken) {
			break
		}
		select {
		case <-changed:
			err = nil
		case <-ctx.Done():
			err = ctx.Err()
		case <-tooLong:
			err = fmt.Errorf(`another machine in this swarm is named %q; set "machine" in %s`, f.Name, settings.Path(f.Run.Project.Home()))
		}
	}
	return err
}

// MissedTheEnd lets the user's start go on from any stop, except a completion that they have yet to see.
func (f *shared) MissedTheEnd() bool {
	stop := f.listed().Stop.Status
	return stop != "" && (!f.start.ByUser || stop == protocol.Completed && f.start.From != protocol.Completed)
}

func (f *shared) Join(ctx context.Context, start func() error) error {
	hosts, hostsErr := f.place.Board.Watch(f.Ctx, f.place.Hosts())
	listings, listingsErr := place.WatchListings(f.Ctx, f.place.Board)
	if err := cmp.Or(hostsErr, listingsErr, f.reportLost(!f.listing.Active())); err != nil {
		return err
	}
	starts := !f.listing.Active()
	if starts {
		if err := f.beginStint(ctx); err != nil {
			return err
		}
		f.listing.Halt, f.listing.Stop = protocol.StatusChange{}, protocol.StatusChange{}
	}
	f.expectWorkers()
	if err := start(); err != nil {
		return err
	}
	// Workers come once the swarm is listed, by when it has a lead and the remote has its code.
	if err := cmp.Or(f.shareTarget(ctx), f.shareFiles(ctx)); err != nil {
		return err
	}
	if starts {
		if err := f.list(ctx); err != nil {
			return err
		}
	}
	f.Workers.Go(func() { f.follow(hosts, listings) })
	return nil
}

// shareFiles gives workers what the user confirmed, so that the run can be steered from them too.
func (f *shared) shareFiles(ctx context.Context) error {
	if f.IsWorker() {
		return nil
	}
	files, err := f.Run.Confirmed()
	if err != nil {
		return err
	}
	last, count, err := f.place.Confirmed(ctx)
	if err == nil && last.Digest() != files.Digest() {
		_, err = f.place.Confirmations().Append(ctx, count+1, files)
	}
	return err
}

// list tells workers that the swarm has started.
func (f *shared) list(ctx context.Context) error {
	target, err := f.Workspaces.Target(ctx, "")
	if err != nil {
		return err
	}
	return f.changeListing(func(l *place.Listing) {
		if l.Run == "" {
			*l = place.Listing{Run: f.ID, Project: filepath.Base(f.Run.Project.Root), Folder: target.Folder(), Origin: f.Name}
		}
		if len(l.Stints) == 0 {
			l.Stints = []place.Stint{{From: f.ledger.State.Begin.Base.Head}}
		}
		l.Start++
		l.Halt, l.Stop, l.By = protocol.StatusChange{}, protocol.StatusChange{}, ""
	})
}

func (f *shared) listed() place.Listing {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.listing
}

// changeListing also refreshes this machine's copy, even if change does nothing.
func (f *shared) changeListing(change func(*place.Listing)) error {
	f.relisting.Lock()
	defer f.relisting.Unlock()
	listing, err := f.place.Relist(f.Ctx, change)
	if err == nil {
		f.mu.Lock()
		f.listing = listing
		f.mu.Unlock()
		f.Changed.Send()
	}
	return err
}
