package control

import (
	"slices"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/swarm/plan"
)

func TestALanesCriticalAccountIsShownAndIsNotOfferedTheLead(t *testing.T) {
	var swarm plan.State
	apply := func(act protocol.Act) {
		act.Seq, act.Host, act.TS = swarm.Seq+1, "here", protocol.At(time.Now())
		swarm.Apply(act)
	}
	account := func(name string, level protocol.Level, headroom float64) protocol.OfferedAccount {
		return protocol.OfferedAccount{Capacity: protocol.Capacity{Account: name, Provider: protocol.Claude, Level: level, Headroom: &headroom}, Slots: 1}
	}
	leads := account("a", protocol.LevelOK, 80)
	apply(protocol.Act{Team: &protocol.Team{Config: protocol.DefaultConfig(), Participants: []protocol.Participant{{Name: "boss", Provider: protocol.Claude, Account: "a", Lead: true}}}})
	apply(protocol.Act{Offer: &protocol.Offer{Accounts: []protocol.OfferedAccount{leads, account("b", protocol.LevelCritical, 7), account("c", protocol.LevelLow, 20)}}})
	apply(protocol.Act{Succession: &protocol.Succession{Kind: protocol.FirstClaim, To: protocol.Seat{Name: "boss", Host: "here", Account: "a", Provider: protocol.Claude}}})
	apply(protocol.Act{Plan: &protocol.Plan{Tasks: []protocol.Task{{ID: "x"}}}})
	apply(protocol.Act{Dispatch: &protocol.Dispatch{Task: "x", Account: "b"}})

	run := protocol.RunView{Alive: true, Pool: []protocol.Capacity{leads.Capacity}, Swarm: swarmView(&swarm)}
	run.Capacity = swarmCapacity(run, &swarm)
	shown := view.Run(run, time.Now())
	if first := shown.Gauges[0]; first.Account != "b" || first.Tone != protocol.ToneBad {
		t.Errorf("the account on show is %+v", first)
	}
	handovers := slices.DeleteFunc(shown.Actions, func(a protocol.Action) bool { return a.Name != "handover" })
	if len(handovers) != 1 || handovers[0].Label != "Hand over to @c" {
		t.Errorf("on offer: %+v", handovers)
	}
	if run.Alive = false; swarmCapacity(run, &swarm).Account != "a" {
		t.Error("a stopped swarm shows a lane's account")
	}
}
