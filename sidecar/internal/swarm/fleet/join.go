package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/project/settings"
	"autodev/sidecar/internal/runs"
)

const defaultLease = 15 * time.Second

// enlist takes the machine's name on the board.
func (f *Fleet) enlist(ctx context.Context, etcd board.Etcd) error {
	machine, err := settings.Read(f.Run.Project.Home())
	if err != nil {
		return err
	}
	f.Name, f.Shared, f.Accounts.WorkerLanes = place.MachineName(machine), true, machine.Worker.Lanes
	if err := forge.CheckRemote(ctx, f.Run.Project.Root); err != nil {
		return fmt.Errorf(`as the machine's settings name a "board", %w`, err)
	}
	ttl := cmp.Or(time.Duration(machine.Board.LeaseSec)*time.Second, defaultLease)
	if err := cmp.Or(f.Run.Share(f.ID, runs.Sharing{Clone: f.Clone}), f.takeLease(ctx, etcd, ttl)); err != nil {
		return err
	}
	f.Workers.Go(func() {
		if alarm.Await(f.Ctx, f.lease.Lost()) == nil {
			f.Start.CutOff()
		}
	})
	listing, err := f.place.Listing(ctx)
	f.listing.Store(&listing)
	return err
}

// takeLease waits for the one that this machine held before it died, or was cut off, to lapse.
func (f *Fleet) takeLease(ctx context.Context, etcd board.Etcd, ttl time.Duration) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed, err := etcd.Watch(ctx, f.place.Hosts())
	for tooLong := time.After(2*ttl + defaultLease); err == nil; {
		if f.lease, err = etcd.Lease(ctx, f.place.Hosts()+"/"+f.Name, []byte(f.Name), ttl); !errors.Is(err, board.ErrTaken) {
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

// missedTheEnd reports whether the run has stopped elsewhere, so that this machine is only to learn of it.
// The user's start goes on from any stop, except a completion that they have yet to see.
func (f *Fleet) missedTheEnd() bool {
	stop := f.listed().Stop.Status
	return stop != "" && (!f.Start.ByUser || stop == protocol.Completed && f.Start.From != protocol.Completed)
}

// Join calls start, which sets this machine to work, and makes the machine known to the others. The log has the team by now.
func (f *Fleet) Join(ctx context.Context, start func() error) (err error) {
	if f.target, err = f.Workspaces.Target(ctx, ""); err != nil {
		return err
	}
	if !f.Shared {
		return start()
	}
	if f.remote = forge.Open(f.target, f.ID); f.missedTheEnd() {
		return nil
	}
	hosts, hostsErr := f.place.Board.Watch(f.Ctx, f.place.Hosts())
	listings, listingsErr := place.WatchListings(f.Ctx, f.place.Board)
	if err := cmp.Or(hostsErr, listingsErr, f.reportLost(!f.listed().Active())); err != nil {
		return err
	}
	starts := !f.listed().Active()
	if starts {
		if err := f.beginStint(ctx); err != nil {
			return err
		}
		listing := f.listed()
		listing.Halt, listing.Stop = protocol.StatusChange{}, protocol.StatusChange{}
		f.listing.Store(&listing)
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
		if err := f.list(); err != nil {
			return err
		}
	}
	f.Workers.Go(func() { f.follow(hosts, listings) })
	return nil
}

// shareFiles gives workers what the user confirmed, so that the run can be steered from them too.
func (f *Fleet) shareFiles(ctx context.Context) error {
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
func (f *Fleet) list() error {
	return f.changeListing(func(l *place.Listing) {
		if l.Run == "" {
			*l = place.Listing{Run: f.ID, Project: filepath.Base(f.Run.Project.Root), Folder: f.target.Folder(), Origin: f.Name}
		}
		if len(l.Stints) == 0 {
			l.Stints = []place.Stint{{From: f.ledger.State.Begin.Base.Head}}
		}
		l.Start++
		l.Halt, l.Stop, l.By = protocol.StatusChange{}, protocol.StatusChange{}, ""
	})
}

func (f *Fleet) listed() place.Listing { return *f.listing.Load() }

// changeListing also refreshes this machine's copy, even if change does nothing.
func (f *Fleet) changeListing(change func(*place.Listing)) error {
	f.relisting.Lock()
	defer f.relisting.Unlock()
	listing, err := f.place.Relist(f.Ctx, change)
	if err == nil {
		f.listing.Store(&listing)
		f.Changed.Send()
	}
	return err
}
