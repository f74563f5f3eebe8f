package host

import (
	"errors"
	"sync"
	"sync/atomic"
)

// ErrFrozen refuses a move of the lead's checkout, which is tried again later.
var ErrFrozen = errors.New("the lead's packet has yet to be accepted")

// Freeze keeps merges out of the lead's checkout from the writing of a packet to
// its acceptance. Any difference found then is somebody else's doing.
type Freeze struct {
	moving sync.Mutex
	held   atomic.Bool
}

// Hold returns once the move in progress, if any, has ended.
func (f *Freeze) Hold() {
	f.moving.Lock()
	defer f.moving.Unlock()
	f.held.Store(true)
}

// Held reports whether a move would be refused.
func (f *Freeze) Held() bool { return f.held.Load() }

// Thaw reports whether the checkout was frozen.
func (f *Freeze) Thaw() bool { return f.held.Swap(false) }

// Move does one move at a time, or returns ErrFrozen.
func (f *Freeze) Move(do func() error) error {
	f.moving.Lock()
	defer f.moving.Unlock()
	if f.Held() {
		return ErrFrozen
	}
	return do()
}
