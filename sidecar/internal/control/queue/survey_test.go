package queue

import (
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/runs"
)

func TestARunWaitsForTheQueuesLimitsAndForAnAccountWithRoom(t *testing.T) {
	now := time.Now()
	reset := protocol.At(now.Add(time.Hour))
	spent := protocol.Capacity{Bar: protocol.BarRefused, Level: protocol.LevelCritical, ResetsAt: reset}
	short := protocol.Capacity{Level: protocol.LevelCritical, ResetsAt: reset}
	forAccount := wait{why: "It waits for an account with room.", until: reset.Time}
	for name, c := range map[string]struct {
		pool          []protocol.Capacity
		anotherAtWork bool
		until         time.Time
		want          wait
	}{
		"all spent":               {pool: []protocol.Capacity{spent}, want: forAccount},
		"one with room":           {pool: []protocol.Capacity{spent, {Level: protocol.LevelOK}}},
		"no reset is known":       {pool: []protocol.Capacity{{Bar: protocol.BarRefused}}},
		"nearly spent, and idle":  {pool: []protocol.Capacity{short}},
		"nearly spent, in use":    {pool: []protocol.Capacity{short}, anotherAtWork: true, want: forAccount},
		"the time is yet to come": {until: now.Add(time.Minute)},
		"the time has passed":     {until: now.Add(-time.Minute), want: wait{why: "The time given to add --until has passed."}},
	} {
		s := state{now: now, queue: runs.Queue{Until: protocol.Time{Time: c.until}}, current: entry{view: protocol.RunView{Alive: c.anotherAtWork}}}
		if got := s.waitOf(entry{view: protocol.RunView{Status: protocol.InQueue, Pool: c.pool}}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
