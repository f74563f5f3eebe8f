package rules

import (
	"fmt"
	"time"

	"autodev/shared/protocol"
)

// wait is the step after a wait, or nil once its delay has passed. The last
// delay is cut short at maxWaitMin, so the author gets a final look before
// the run pauses.
func (s *State) wait(config protocol.Config, now time.Time) Step {
	left, delay := config.MaxWaitMin*60, min(config.WaitBaseSec, config.WaitMaxSec)
	for range s.Waits - 1 {
		left -= delay
		delay = min(2*delay, config.WaitMaxSec)
	}
	last := s.lastMove()
	if left <= 0 {
		return pause(protocol.CauseWait, "%s has waited %g min in all (maxWaitMin).", last.From, config.MaxWaitMin)
	}
	until := protocol.At(last.TS.Add(time.Duration(min(delay, left) * float64(time.Second))))
	if !now.Before(until.Time) {
		return nil
	}
	return Sleep{
		Status: protocol.Waiting,
		Reason: fmt.Sprintf("%s is waiting, and will look again.", last.From),
		Until:  until,
	}
}
