package swarm

import (
	"errors"
	"sync"
	"sync/atomic"
)

var errPinned = errors.New("the lead's packet has yet to be accepted")

// pin keeps the swarm from moving the lead's checkout between a packet and its
// acceptance, so that whatever differs then is somebody else's doing.
//
// Nothing waits for it: a move is refused, and tried again later. It lasts only
// while the lead's engine has a packet to accept, which is that engine's next step.
type pin struct {
	moving sync.Mutex
	held   atomic.Bool
}

// hold returns once the move in progress, if any, has ended.
func (p *pin) hold() {
	p.moving.Lock()
	defer p.moving.Unlock()
	p.held.Store(true)
}

// move does one move at a time, or returns errPinned.
func (p *pin) move(do func() error) error {
	p.moving.Lock()
	defer p.moving.Unlock()
	if p.held.Load() {
		return errPinned
	}
	return do()
}

// keepPin has the pin follow the lead's thread, between two steps or after a crash.
func (l *lead) keepPin() {
	if l.ledger.State.Handoff != nil {
		l.pin.hold()
	} else if l.pin.held.Swap(false) {
		l.host.changed.send()
	}
}
