package swarm

import (
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/swarm/plan"
)

func addAttempt(r *roster, attempt int) *member {
	m := &member{address: "a", term: attempt, wake: alarm.NewWakeup(), interrupt: alarm.NewWakeup()}
	r.add(m)
	return m
}

func TestAnAttemptThatIsReplacedOnItsOwnHostIsEnded(t *testing.T) {
	assigned := func(attempt int) plan.Work {
		return plan.Work{Lanes: []plan.Assignment{{Task: protocol.Task{ID: "a"}, Lane: plan.Lane{Attempt: attempt}}}}
	}
	for name, c := range map[string]struct {
		then  func(*roster)
		ended bool
	}{
		"its own work":              {func(r *roster) { r.endStale(assigned(1), false) }, false},
		"its own launch again":      {func(r *roster) { addAttempt(r, 1) }, false},
		"the next attempt's work":   {func(r *roster) { r.endStale(assigned(2), false) }, true},
		"the next attempt's launch": {func(r *roster) { addAttempt(r, 2) }, true},
	} {
		r := newRoster()
		first := addAttempt(r, 1)
		c.then(r)
		if ended := len(first.interrupt) > 0; ended != c.ended {
			t.Errorf("after %s, ended is %v", name, ended)
		}
	}
}
