package host

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/secret"
	"autodev/sidecar/internal/swarm/acts"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/workspace"
)

// Link joins a machine to its swarm's log.
type Link struct {
	// Options are the run's, which each engine on the machine starts from.
	engine.Options
	*journal.Feed
	// Secrets are what every thread on the machine has learnt.
	Secrets *secret.Known

	// ID is the run's, and Name the machine's. Shared means that other machines reach
	// the board. These and Log are settled once the run's engine has started.
	ID, Name string
	Shared   bool
	Log      *acts.Log
	// Origin is the commit at which the run began on this machine.
	Origin string

	// Clone is set only on a worker. It is the owner's clone, and workerPool the accounts that they offer.
	Clone      string
	workerPool capacity.Pool

	// Ctx ends when the host closes or fails. Closing waits for Workers.
	Ctx     context.Context
	fail    context.CancelCauseFunc
	Workers sync.WaitGroup
	// Changed has the scheduler look at the plan again.
	Changed alarm.Wakeup
}

// IsWorker reports whether another machine began the run.
func (l *Link) IsWorker() bool { return l.Clone != "" }

// Plan is a copy of the swarm's state, which is empty until the log is opened.
func (l *Link) Plan() *plan.State {
	if l.Log == nil {
		return &plan.State{}
	}
	return l.Log.State()
}

// Team is the confirmed team, on accounts that this machine has.
func (l *Link) Team() protocol.Team { return l.SeatHere(l.Plan().Team) }

// SeatHere puts a team on accounts that this machine has.
func (l *Link) SeatHere(team protocol.Team) protocol.Team {
	if !l.IsWorker() {
		return team
	}
	return capacity.Reseat(team, l.workerPool)
}

// Screen finds the credentials in commits that the user has allowed on no thread.
func (l *Link) Screen() workspace.Screen {
	return workspace.Screen{Known: l.Secrets, Allowed: slices.Clone(l.Plan().Allowed)}
}

// Work is what the plan wants this machine to be running.
func (l *Link) Work() plan.Work { return l.Plan().Work(l.Name, time.Now()) }

// OwnEpoch is zero unless the lead is on this host.
func (l *Link) OwnEpoch() int { return l.Plan().EpochOn(l.Name) }

// Must ends the host, and so the run, if err shows that the disk or the board has failed.
func (l *Link) Must(err error) {
	if err != nil {
		l.fail(err)
	}
}

// Key makes an act about one post of a thread safe to repeat.
func (l *Link) Key(address, what string, seq int64) string {
	return fmt.Sprintf("%s/%s/%s/%d", l.Name, address, what, seq)
}

// Try appends an act. Any error but a refusal also ends the host.
func (l *Link) Try(act protocol.Act) (receipt string, err error) {
	act.Host = l.Name
	if act.From != protocol.User {
		act = maskAct(l.Secrets, act)
	}
	receipt, err = l.Log.Append(l.Ctx, act)
	if _, refused := errors.AsType[acts.Refusal](err); !refused {
		l.Must(err)
		l.Changed.Send()
	}
	return receipt, err
}

// Act is Try for an act that the plan refuses only if it no longer applies.
func (l *Link) Act(act protocol.Act) (stored bool) {
	_, err := l.Try(act)
	return err == nil
}

// ActForLead signs an act with the current epoch, since a merge goes on through a change of lead on this host.
func (l *Link) ActForLead(act protocol.Act) {
	act.From = protocol.Lead
	for epoch := l.OwnEpoch(); epoch != act.Epoch; epoch = l.OwnEpoch() {
		if act.Epoch = epoch; l.Act(act) {
			return
		}
	}
}

// ShareTeam puts what the user has confirmed in the log, for every host to work from.
func (l *Link) ShareTeam() error {
	if l.IsWorker() {
		return nil
	}
	team, err := l.Run.ConfirmedTeam()
	if err == nil && !sameJSON(team, l.Team()) {
		_, err = l.Try(protocol.Act{From: protocol.User, Team: &team})
	}
	return err
}

// NewJob has what holds on every thread of the swarm: the user's verdicts, grants and corrections, and the goal's criteria.
// Without mayPublish, no setting approves publishing, though the user may.
func (l *Link) NewJob(team protocol.Team, workspace engine.Workspace, meter engine.Meter, mayPublish bool) engine.Job {
	return engine.Job{
		Team: team, Workspace: workspace, Meter: meter, Policy: l.policy(team.Config, mayPublish), Granted: l.Plan().Granted(),
		Corrections: l.corrections, Criteria: func() []protocol.Criterion { return l.Plan().Criteria },
	}
}

// corrections go to every agent, so they hold no secret.
func (l *Link) corrections() []protocol.Correction {
	all := slices.Clone(l.Plan().Corrections)
	for i := range all {
		l.Secrets.MaskAll(&all[i].Text)
	}
	return all
}

func (l *Link) policy(config protocol.Config, mayPublish bool) rules.Policy {
	return func(action, text string) (approved bool, by string, decided bool) {
		approved, by, decided = gate.Judge(config, action, text)
		if approved && !mayPublish && gate.Publishes(action) {
			approved, by, decided = false, "", false
		}
		switch {
		case decided && !approved:
			return false, by, true
		case slices.ContainsFunc(l.Plan().Denials(), func(denied string) bool { return gate.Includes(action, denied) }):
			return false, "", false
		case !decided && l.Plan().ApprovedForRun(action):
			return true, rules.ByEarlierApproval, true
		}
		return approved, by, decided
	}
}

// sameJSON compares values as the board stores them.
func sameJSON(a, b any) bool {
	first, _ := json.Marshal(a) // the protocol's types always encode
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}
