package drill

import (
	"context"
	"errors"
	"fmt"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/board"
)

// CapPercent is the headroom that a capped account is left.
const CapPercent = 8

// maxCappedTurns is how many turns may end on a capped account. One was under way, and one writes the packet.
const maxCappedTurns = 4

// Place is an account on one machine.
type Place struct{ Host, Account string }

// Driver caps the relay's account once its first turn has ended, and the lead's
// once the relay is done. It does nothing else to the run. The goal has both
// wait for their cap, so a slow driver changes nothing.
type Driver struct {
	// Acts is the swarm's log, on any board.
	Acts board.Log[protocol.Act]
	// Cap holds an account to CapPercent, and Lift undoes that.
	Cap, Lift func(Place) error
	// Saw is given each act before the driver answers it.
	Saw func(protocol.Act)

	lead, relay Place
	epoch       int
	relayed     bool
	capped      *capping
}

// capping is a cap that is in force.
type capping struct {
	Place
	// thread is the one that should move, and turns how many it has ended since.
	thread string
	turns  int
	since  time.Time
}

var errReleased = errors.New("the lead has been released")

// Drive follows the log until the lead is released, the drill cannot pass any more, or ctx ends. It leaves no cap.
func (d *Driver) Drive(ctx context.Context) (err error) {
	defer func() { err = errors.Join(err, d.lift()) }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed, err := d.Acts.Watch(ctx)
	for seen := int64(0); err == nil; {
		err = d.Acts.After(ctx, seen, func(n int64, act protocol.Act) error {
			seen = n
			d.Saw(act)
			return d.answer(act)
		})
		if err == nil && alarm.Await(ctx, changed) != nil {
			err = context.Cause(ctx)
		}
	}
	if errors.Is(err, errReleased) {
		return nil
	}
	return err
}

func (d *Driver) answer(act protocol.Act) error {
	switch {
	case act.Release:
		return errReleased
	case act.Escalate != nil:
		return fmt.Errorf("%s needs the user: %s", act.From, act.Escalate.Text)
	case act.Exit != nil && act.Exit.Blocked != "":
		return fmt.Errorf("%s stopped: %s", act.From, act.Exit.Blocked)
	case act.Succession != nil && act.Succession.Kind == protocol.Takeover:
		return fmt.Errorf("the lead was taken over, because %s", act.Succession.Why)
	case act.Succession != nil:
		d.epoch++
		d.lead = Place{act.Succession.To.Host, act.Succession.To.Account}
		if d.capped != nil && d.capped.thread == protocol.Lead {
			return d.lift()
		}
	case act.Dispatch != nil && act.Dispatch.Task == relay:
		d.relay = Place{act.Host, act.Dispatch.Account}
	case act.Handoff != nil && act.From == relay:
		d.relayed = true
	case act.Spent != nil && act.Spent.Spend.Turns > 0:
		return d.turnEnded(act.Spent.Thread, act.TS.Time)
	case act.Done != "" && act.From == relay:
		// A lead that shared the relay's account has handed over already.
		if err := d.lift(); err != nil || d.epoch > 1 {
			return err
		}
		return d.cap(d.lead, protocol.Lead)
	}
	return nil
}

func (d *Driver) turnEnded(thread string, at time.Time) error {
	switch c := d.capped; {
	case thread == relay && d.relayed:
	case thread == relay && c == nil:
		return d.cap(d.relay, relay)
	case c != nil && thread == c.thread && at.After(c.since):
		if c.turns++; c.turns >= maxCappedTurns {
			return fmt.Errorf("%s took %d turns on @%s after its cap, and never left it", thread, c.turns, c.Account)
		}
	}
	return nil
}

func (d *Driver) cap(place Place, thread string) error {
	d.capped = &capping{Place: place, thread: thread}
	err := d.Cap(place)
	d.capped.since = time.Now()
	return err
}

func (d *Driver) lift() error {
	if d.capped == nil {
		return nil
	}
	place := d.capped.Place
	d.capped = nil
	return d.Lift(place)
}
