package daemon

import (
	"slices"
	"time"
)

// The supervisor gives up rather than restart more than maxRestarts times in restartWindow.
const (
	maxRestarts   = 5
	restartWindow = 5 * time.Minute
)

// deaths holds the times at which the daemon lately died.
type deaths []time.Time

// tooMany adds a death, and reports whether it is the one to give up at.
func (d *deaths) tooMany(now time.Time) bool {
	*d = append(slices.DeleteFunc(*d, func(then time.Time) bool { return now.Sub(then) > restartWindow }), now)
	return len(*d) > maxRestarts
}
