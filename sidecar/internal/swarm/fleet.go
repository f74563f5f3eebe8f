package swarm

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
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm/acts"
)

const (
	defaultLease = 15 * time.Second
	// leadFromHome ends the refusal of what only the machine where a run began can do.
	leadFromHome = "run `autodev stop`, then `autodev start`, on the machine where the run began"
)

// fleet is what a host has besides, when its board is one that other machines reach.
// On one machine it is nil, and every method that uses it does nothing.
type fleet struct {
	place.Place
	runs.Sharing
	settings protocol.Settings
	lease    board.Lease

	// moving is held while the target moves, here or at the remote. It guards the next three.
	moving sync.Mutex
	// claimed is the last epoch that this host claimed at the remote, and published the tip that it last sent there.
	claimed   int
	published string
	// followed is when the last fetch of the target began.
	followed time.Time

	// relisting is held to read or change the listing, and the host's mu to use this copy of it.
	relisting sync.Mutex
	listing   place.Listing
	// expecting is until when a shortage of accounts may be mended by a worker's coming. The host's mu guards it.
	expecting time.Time
	// threads holds a *sharedThread for each address.
	threads sync.Map
}

// guest reports whether another machine began the run.
func (h *host) guest() bool { return h.fleet != nil && h.fleet.Clone != "" }

func (h *host) listing() place.Listing {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.fleet.listing
}

// openLog finds the run's board. If other machines reach it, the host takes its own name there.
func (h *host) openLog(ctx context.Context, run string) error {
	at, err := place.Open(ctx, h.Run, run)
	if err != nil {
		return err
	}
	if at.Shared() {
		h.fleet = &fleet{Place: at}
		if err := h.enlist(ctx); err != nil {
			return err
		}
	}
	h.log, err = acts.Open(ctx, at.Acts())
	return err
}

func (h *host) enlist(ctx context.Context) (err error) {
	f := h.fleet
	if f.settings, err = project.ReadSettings(h.Run.Project.Home()); err != nil {
		return err
	}
	h.name = place.MachineName(f.settings)
	f.Sharing, _ = h.Run.Sharing(f.Run)
	if err := forge.CheckRemote(ctx, h.Run.Project.Root); err != nil {
		return fmt.Errorf(`as the machine's settings name a "board", %w`, err)
	}
	if err := cmp.Or(h.Run.Share(f.Run, f.Sharing), h.takeLease(ctx)); err != nil {
		return err
	}
	h.workers.Go(func() {
		select {
		case <-f.lease.Lost():
			h.stay.drop(errCutOff)
		case <-h.ctx.Done():
		}
	})
	f.listing, err = f.Listing(ctx)
	return err
}

// takeLease waits for the one that this machine held before it died, or was cut off, to lapse.
func (h *host) takeLease(ctx context.Context) error {
	f := h.fleet
	ttl := cmp.Or(time.Duration(f.settings.Board.LeaseSec)*time.Second, defaultLease)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed, err := f.Board.Watch(ctx, f.Hosts())
	for tooLong := time.After(2*ttl + defaultLease); err == nil; {
		if f.lease, err = f.Board.Lease(ctx, f.Hosts()+"/"+h.name, []byte(h.name), ttl); !errors.Is(err, board.ErrTaken) {
			break
		}
		select {
		case <-changed:
			err = nil
		case <-ctx.Done():
			err = ctx.Err()
		case <-tooLong:
			err = fmt.Errorf(`another machine in this swarm is named %q; set "machine" in %s`, h.name, project.SettingsPath(h.Run.Project.Home()))
		}
	}
	return err
}

// missedTheEnd reports whether the run has stopped elsewhere, and this host is
// only to learn of it. The user's start goes on from any stop but a completion that they have yet to see.
func (h *host) missedTheEnd() bool {
	if h.fleet == nil {
		return false
	}
	stop := h.listing().Stop.Status
	return stop != "" && (!h.stay.resumed || stop == protocol.Completed && h.stay.from != protocol.Completed)
}

// joinFleet is join, between what the other machines must know before and after it.
func (h *host) joinFleet(ctx context.Context) error {
	f := h.fleet
	if f == nil {
		return h.join()
	}
	hosts, hostsErr := f.Board.Watch(h.ctx, f.Hosts())
	listings, listingsErr := place.WatchListings(h.ctx, f.Board)
	if err := cmp.Or(hostsErr, listingsErr, h.reap(!f.listing.Active())); err != nil {
		return err
	}
	starts := !f.listing.Active()
	if starts {
		f.listing.Halt, f.listing.Stop = protocol.StatusChange{}, protocol.StatusChange{}
	}
	h.expectWorkers()
	if err := h.join(); err != nil {
		return err
	}
	// Workers come once the swarm is listed, by when it has a lead and the remote has its code.
	if err := cmp.Or(h.shareTarget(ctx), h.shareFiles(ctx)); err != nil {
		return err
	}
	if starts {
		if err := h.list(ctx); err != nil {
			return err
		}
	}
	h.workers.Go(func() { h.followFleet(hosts, listings) })
	return nil
}

// shareFiles gives workers what the user confirmed, so that the run can be steered from them too.
func (h *host) shareFiles(ctx context.Context) error {
	if h.guest() {
		return nil
	}
	files, err := h.Run.Confirmed()
	if err != nil {
		return err
	}
	last, count, err := h.fleet.Confirmed(ctx)
	if err == nil && last.Digest() != files.Digest() {
		_, err = h.fleet.Confirmations().Append(ctx, count+1, files)
	}
	return err
}

func (h *host) list(ctx context.Context) error {
	target, err := h.target(ctx, "")
	if err != nil {
		return err
	}
	return h.relist(func(l *place.Listing) {
		if l.Run == "" {
			*l = place.Listing{Run: h.run, Project: filepath.Base(h.Run.Project.Root), Folder: target.Folder(), Origin: h.name}
		}
		l.Start++
		l.Halt, l.Stop, l.By = protocol.StatusChange{}, protocol.StatusChange{}, ""
	})
}

// relist with a change that changes nothing only reads the listing.
func (h *host) relist(change func(*place.Listing)) error {
	h.fleet.relisting.Lock()
	defer h.fleet.relisting.Unlock()
	listing, err := h.fleet.Relist(h.ctx, change)
	if err == nil {
		h.mu.Lock()
		h.fleet.listing = listing
		h.mu.Unlock()
		h.changed.send()
	}
	return err
}
