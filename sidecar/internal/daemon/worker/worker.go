// Package worker offers a machine to the swarms that other machines begin, in
// the repositories that its owner has allowed. It decides nothing about the work.
package worker

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project/settings"
	"autodev/sidecar/internal/runs"
)

// retryPause spaces the tries at a swarm that could not be joined, and at a board that is away.
const retryPause = 15 * time.Second

// Worker serves other machines' swarms on this one.
type Worker struct {
	// Home is AutoDev's folder on the machine, and Env the environment of its agents.
	Home string
	Env  []string
	// Host takes part in the swarm of a project until it stops, or ctx ends.
	Host func(context.Context, runs.Run, *ledger.Ledger) error
	// Tell is given each thing that the owner should know, one at a time.
	Tell func(protocol.WorkerNews)
}

type serving struct {
	Worker
	name  string
	board board.Board
	// visits holds the swarms that are being served, or were refused under these settings.
	visits   map[string]*visit
	settings protocol.WorkerSettings
	ended    chan *visit
	guests   sync.WaitGroup
	telling  sync.Mutex
}

// visit is one try at one start of a swarm.
type visit struct {
	listing place.Listing
	cancel  context.CancelFunc
	// over is set once it has ended, and again is when to try once more if it failed.
	over  bool
	again time.Time
}

// Serve returns once ctx has ended and every lane has been given up.
func (w Worker) Serve(ctx context.Context) error {
	if err := w.check(); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(w.Home, "worker.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return errors.New("a worker is running on this machine already")
	}
	defer lock.Close()
	b, err := board.Open(ctx, w.Home, "")
	if err != nil {
		return err
	}
	defer b.Close()
	s := &serving{Worker: w, board: b, visits: map[string]*visit{}, ended: make(chan *visit)}
	defer s.guests.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return s.loop(ctx)
}

func (w Worker) check() error {
	machine, err := settings.Read(w.Home)
	switch {
	case err != nil:
		return err
	case len(machine.Board.Endpoints) == 0:
		return fmt.Errorf(`a worker finds its work on a board that machines share; name your etcd under "board" in %s`, settings.Path(w.Home))
	case len(machine.Worker.Repos) == 0:
		return errors.New("no repository is allowed yet; clone one, and run `autodev worker allow` in it")
	}
	_, err = capacity.Machine{Home: w.Home, Env: w.Env}.Offered()
	return err
}

func (s *serving) loop(ctx context.Context) error {
	listed, listErr := place.WatchListings(ctx, s.board)
	edited, editErr := journal.Watch(ctx, s.Home)
	if err := errors.Join(listErr, editErr); err != nil {
		return err
	}
	machine, _ := settings.Read(s.Home) // check has read them
	s.name = place.MachineName(machine)
	s.tell(protocol.WorkerNews{Kind: protocol.WorkerReady, Text: fmt.Sprintf("The machine %s is waiting for swarms.", s.name)})
	for {
		var retry <-chan time.Time
		if again := s.look(ctx); again {
			retry = time.After(retryPause)
		}
		select {
		case <-ctx.Done():
			return nil
		case v := <-s.ended:
			v.over = true
		case <-listed:
		case <-edited:
		case <-retry:
		}
	}
}

// look joins each swarm that is active and has not been tried, and reports whether anything is to be tried again.
func (s *serving) look(ctx context.Context) (again bool) {
	machine, err := settings.Read(s.Home)
	var listings []place.Listing
	if err == nil {
		s.follow(machine.Worker)
		listings, err = place.Listings(ctx, s.board)
	}
	if err != nil {
		if ctx.Err() == nil {
			s.tell(protocol.WorkerNews{Kind: protocol.WorkerFault, Text: err.Error()})
		}
		return true
	}
	again = s.clearUnlisted(ctx, listings)
	for _, listing := range listings {
		last := s.visits[listing.Run]
		switch {
		case !listing.Active(), last != nil && !last.over:
		case last == nil, last.listing.Start != listing.Start, !last.again.IsZero() && time.Now().After(last.again):
			s.visit(ctx, listing)
		case !last.again.IsZero():
			again = true
		}
	}
	return again
}

// follow leaves every swarm when the owner changes what is offered, and then tries each afresh.
func (s *serving) follow(settings protocol.WorkerSettings) {
	if reflect.DeepEqual(settings, s.settings) {
		return
	}
	s.settings = settings
	for _, v := range s.visits {
		v.cancel()
		v.listing.Start = 0
	}
}

func (s *serving) visit(ctx context.Context, listing place.Listing) {
	visiting, cancel := context.WithCancel(ctx)
	v, repos := &visit{listing: listing, cancel: cancel}, s.settings.Repos
	s.visits[listing.Run] = v
	s.guests.Go(func() {
		defer cancel()
		news := protocol.WorkerNews{Kind: protocol.WorkerLeft, Run: listing.Run, Project: listing.Project}
		reason, err := s.serve(visiting, listing, repos)
		if _, refused := errors.AsType[refusal](err); refused {
			news.Kind, reason = protocol.WorkerRefused, err.Error()
		} else if errors.Is(err, board.ErrGone) {
			reason = "It ended while this machine was away."
		} else if err != nil && visiting.Err() == nil {
			news.Kind, reason, v.again = protocol.WorkerFault, err.Error(), time.Now().Add(retryPause)
		}
		if news.Text = reason; reason != "" {
			s.tell(news)
		}
		select {
		case s.ended <- v:
		case <-ctx.Done():
		}
	})
}

func (s *serving) tell(news protocol.WorkerNews) {
	s.telling.Lock()
	defer s.telling.Unlock()
	news.TS = protocol.At(time.Now())
	s.Tell(news)
}
