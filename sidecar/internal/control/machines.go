package control

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// viewPatience is how long the status waits for etcd before it does without the lanes.
const viewPatience = 5 * time.Second

// reach keeps the connection to a board that machines share.
type reach struct {
	mu    sync.Mutex
	place place.Place
}

// place finds the board of a run's swarm. One that has never left this machine costs no connection.
func (r *Run) place(ctx context.Context, run string) (place.Place, error) {
	if _, shared := r.Sharing(run); !shared {
		return place.Own(r.Run, run), nil
	}
	r.reach.mu.Lock()
	defer r.reach.mu.Unlock()
	if r.reach.place.Board == nil {
		at, err := place.Open(ctx, r.Run, run)
		if err != nil {
			return at, err
		}
		r.reach.place = at
	}
	return place.Place{Board: r.reach.place.Board, Run: run}, nil
}

func (r *Run) machineName() string {
	settings, _ := project.ReadSettings(r.machine().Home) // reaching the board has read them
	return place.MachineName(settings)
}

// stopEverywhere tells a swarm's other machines of a stop, which a daemon that is dead or cut off cannot.
func (r *Run) stopEverywhere(ctx context.Context, run string) error {
	if _, shared := r.Sharing(run); !shared {
		return nil
	}
	at, err := r.place(ctx, run)
	if err == nil {
		err = at.Stop(ctx, r.machineName(), protocol.StatusChange(rules.Stopped()))
	}
	if err != nil {
		return fmt.Errorf("the run has stopped here, but its other machines cannot be told, and may go on: %w", err)
	}
	return nil
}

// seatedHere is the team as a worker's checkout of a run has it. Elsewhere it is the team itself.
func (r *Run) seatedHere(team protocol.Team, run string) (protocol.Team, error) {
	if sharing, _ := r.Sharing(run); sharing.Clone == "" {
		return team, nil
	}
	offered, err := r.machine().Offered()
	return capacity.Reseat(team, offered), err
}

// distant is the thread of a lane, or of the lead, as the machines that have run it put it on the board.
type distant struct {
	*Run
	at place.Place
	of runs.Run
}

// logsOn returns a thread's logs: its own if its host is this machine, or if there is no other.
func (r *Run) logsOn(ctx context.Context, run string, l protocol.LaneView) (Logs, error) {
	address := l.Task
	at, err := r.place(ctx, run)
	if err != nil {
		return nil, err
	}
	logs := &Run{Run: r.Lane(address), lane: &lane{task: address, repo: l.Repo, of: r}}
	switch here := !at.Shared() || l.Host == r.machineName(); {
	case here && address == protocol.Lead:
		return r, nil
	case here:
		return logs, nil
	}
	logs.Run = at.Copy(r.Run, address)
	return distant{logs, at, r.Run}, at.CopyThread(ctx, r.Run, address)
}

func (distant) Diff(context.Context, protocol.DiffParams) (protocol.CheckpointDiff, error) {
	return protocol.CheckpointDiff{}, errors.New("this lane's checkpoints are on the machine that runs it; its work comes here when it merges")
}

func (d distant) FollowPosts(ctx context.Context, after int64, each func(protocol.Post) error) error {
	return d.whileCopying(ctx, func(ctx context.Context) error { return d.Run.FollowPosts(ctx, after, each) })
}

func (d distant) Subscribe(ctx context.Context, from protocol.SubscribeParams, each func(protocol.Update) error) error {
	return d.whileCopying(ctx, func(ctx context.Context) error { return d.Run.Subscribe(ctx, from, each) })
}

func (d distant) whileCopying(ctx context.Context, follow func(context.Context) error) error {
	var copying sync.WaitGroup
	defer copying.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	changed, err := d.at.Thread(d.lane.task).Watch(ctx)
	if err != nil {
		return err
	}
	copying.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-changed:
				if err := d.at.CopyThread(ctx, d.of, d.lane.task); err != nil {
					cancel(err)
				}
			}
		}
	})
	if err = follow(ctx); errors.Is(err, context.Canceled) {
		return context.Cause(ctx)
	}
	return err
}
