package control

import (
	"context"
	"fmt"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/project/settings"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/acts"
)

// viewPatience is how long the status waits for etcd before it does without the lanes.
const viewPatience = 5 * time.Second

// boards holds a *keptBoard for each run's folder, so that a process has one connection
// to etcd, and does not read a log from its start at every change.
var boards sync.Map

type keptBoard struct {
	opening sync.Mutex
	shared  board.Board

	reading sync.Mutex
	at      place.Place
	log     *acts.Log
}

func (r *Run) keptBoard() *keptBoard {
	kept, _ := boards.LoadOrStore(r.Dir, &keptBoard{})
	return kept.(*keptBoard)
}

// OnEtcd is false for a swarm that has never left this machine, or has been withdrawn to it.
func (r *Run) OnEtcd(ctx context.Context, run string) bool {
	if _, shared := r.Sharing(run); !shared {
		return false
	}
	copied, _ := place.Own(r.Run, run).Acts().Begun(ctx) // opening the board reports it
	return !copied
}

// Board finds the board of a run's swarm. One that is not OnEtcd costs no connection.
func (r *Run) Board(ctx context.Context, run string) (place.Place, error) {
	if !r.OnEtcd(ctx, run) {
		return place.Own(r.Run, run), nil
	}
	kept := r.keptBoard()
	kept.opening.Lock()
	defer kept.opening.Unlock()
	if kept.shared == nil {
		at, err := place.Open(ctx, r.Run, run)
		if err != nil {
			return at, err
		}
		kept.shared = at.Board
	}
	return place.Place{Board: kept.shared, Run: run}, nil
}

// swarmOf returns the log of a run, caught up, or ErrNoSwarm until a swarm has begun.
func (r *Run) swarmOf(ctx context.Context, run string) (*acts.Log, error) {
	if run == "" {
		return nil, ErrNoSwarm
	}
	kept := r.keptBoard()
	kept.reading.Lock()
	defer kept.reading.Unlock()
	at, err := r.Board(ctx, run)
	switch {
	case err != nil:
	case at == kept.at:
		err = kept.log.CatchUp(ctx)
	default:
		var log *acts.Log
		if log, err = acts.Open(ctx, at.Acts()); err == nil {
			kept.at, kept.log = at, log
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read the swarm's board: %w", err)
	}
	if kept.log.State().Seq == 0 {
		return nil, ErrNoSwarm
	}
	return kept.log, nil
}

// MachineName is this machine's name on a board.
func (r *Run) MachineName() string {
	machine, _ := settings.Read(r.Project.Home()) // reaching the board has read them
	return place.MachineName(machine)
}

// stopEverywhere tells a swarm's other machines of a stop, which a daemon that is dead or cut off cannot.
func (r *Run) stopEverywhere(ctx context.Context, run string) error {
	if !r.OnEtcd(ctx, run) {
		return nil
	}
	at, err := r.Board(ctx, run)
	if err == nil {
		err = at.Stop(ctx, r.MachineName(), protocol.StatusChange(rules.Stopped()))
	}
	if err != nil {
		return fmt.Errorf("the run has stopped here, but its other machines cannot be told, and may go on: %w", err)
	}
	return nil
}
