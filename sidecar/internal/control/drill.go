package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/demo"
	"autodev/sidecar/internal/drill"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm/plan"
)

// drillLimit ends a drill that has stalled. The run has it as its deadline too, in case the drill itself is killed.
const drillLimit = 30 * time.Minute

// DrillAccounts picks the accounts that a real drill would spend, best first.
// Each has a reading, as a cap only lowers one.
func (r *Run) DrillAccounts(ctx context.Context) ([]protocol.Account, error) {
	all, err := r.Accounts()
	_, machine := r.measuring()
	if err := cmp.Or(r.Authorize(), err, machine.Vet()); err != nil {
		return nil, err
	}
	var fit []protocol.Account
	var unfit strings.Builder
	surveyed := machine.Survey(ctx, all, capacity.PolicyOf(protocol.DefaultConfig(), ""))
	slices.SortStableFunc(surveyed, capacity.Order(""))
	for _, c := range surveyed {
		account, _ := capacity.Pool(all).Account(c.Account)
		switch {
		case indexOf(standardPrograms(), protocol.AgentHealth{Provider: c.Provider}) < 0:
			fmt.Fprintf(&unfit, "\n  @%s: only a participant's file can name its program", c.Account)
		case c.Bar != "" || c.Level == protocol.LevelUnknown || c.Level == protocol.LevelCritical:
			fmt.Fprintf(&unfit, "\n  %s: %s", c.Line, cmp.Or(c.Reason, "it is nearly used up"))
		default:
			fit = append(fit, account)
		}
	}
	if len(fit) < drill.FewestAccounts {
		return nil, fmt.Errorf("a real drill needs %d accounts that have a reading and room, and this machine has %d; "+
			"declare one with `autodev accounts add`, or leave out --real%s", drill.FewestAccounts, len(fit), unfit.String())
	}
	return fit[:min(len(fit), drill.FullCast)], ctx.Err()
}

// Drill plays a drill, with scripted agents unless it is given accounts, and
// judges it. It has a project and a home of its own, so its caps touch no other run.
func (r *Run) Drill(ctx context.Context, accounts []protocol.Account, progress func(protocol.Mark)) (protocol.DrillResult, error) {
	result := protocol.DrillResult{Real: accounts != nil}
	if err := r.Authorize(); err != nil {
		return result, err
	}
	cast, env := drill.Cast{Accounts: accounts}, demo.Environment()
	if !result.Real {
		cast = drill.Scripted([]string{r.Binary, "drill", "agent"})
		env = slices.DeleteFunc(env, func(variable string) bool { return strings.HasPrefix(variable, "AGENTKIT_") })
	}
	for _, account := range accounts {
		lease, err := r.machine().Lease(account, "autodev drill")
		if err != nil {
			return result, fmt.Errorf("@%s cannot be used now: %w; see `autodev capacity leases`", account.Name, err)
		}
		defer lease.Release()
	}
	scratch, err := os.MkdirTemp("", "autodev-drill-")
	if err != nil {
		return result, err
	}
	run := &Run{Binary: r.Binary, Env: env, Provider: r.Provider}
	if err := run.startDrill(ctx, scratch, cast); err != nil {
		return result, errors.Join(err, os.RemoveAll(scratch))
	}
	result.Root, result.Home, result.Evidence = run.Project.Root, run.machine().Home, run.ResultsDir()
	if err := run.drive(ctx, progress); err != nil {
		result.Problem = err.Error()
	}
	// Whatever ended it, no daemon may be left to spend.
	ctx = context.WithoutCancel(ctx)
	_, stopErr := run.Stop(ctx)
	exitErr := run.AwaitExit(ctx)
	state, err := ledger.Read(run.Run)
	if err := errors.Join(stopErr, exitErr, err); err != nil {
		return result, err
	}
	evidence, err := drill.Gather(ctx, place.Own(run.Run, state.Begin.Run).Acts(), result.Root, run.Dir)
	if err != nil {
		return result, fmt.Errorf("gather the evidence in %s: %w", scratch, err)
	}
	evidence.Status, evidence.Shared = state.Status, cast.Shared()
	result.Findings, result.Passed = drill.Judge(evidence)
	result.Passed = result.Passed && result.Problem == ""
	return result, evidence.Save(result)
}

func (r *Run) startDrill(ctx context.Context, scratch string, cast drill.Cast) error {
	root, err := drill.Create(ctx, scratch, cast)
	if err == nil {
		r.Project, err = project.Find(root, filepath.Join(scratch, "home"))
		r.Run = runs.Current(r.Project)
	}
	for _, account := range cast.Accounts {
		if err == nil {
			err = r.machine().Add(account)
		}
	}
	if err != nil {
		return err
	}
	proposal, err := r.Proposal(ctx)
	if err == nil {
		err = r.Confirm(proposal.Digest)
	}
	if err == nil {
		_, err = r.Inbox().Put(protocol.Request{Kind: protocol.RequestDeadline, Until: protocol.At(time.Now().Add(drillLimit))})
	}
	if err == nil {
		// A start that is cut short could leave a daemon behind.
		_, err = r.Start(context.WithoutCancel(ctx))
	}
	return err
}

// drive returns once the run has completed, or with the reason that it will not.
func (r *Run) drive(ctx context.Context, progress func(protocol.Mark)) error {
	state, err := ledger.Read(r.Run)
	if err != nil {
		return err
	}
	var swarm plan.State
	step := func(place drill.Place, text string) {
		progress(protocol.Mark{TS: protocol.At(time.Now()), Kind: protocol.MarkCapacity, Task: "drill", Text: "@" + place.Account + text})
	}
	driver := drill.Driver{
		Acts: place.Own(r.Run, state.Begin.Run).Acts(),
		Cap: func(place drill.Place) error {
			step(place, fmt.Sprintf(" is capped to %d%%", drill.CapPercent))
			return r.Cap(map[string]float64{place.Account: drill.CapPercent})
		},
		Lift: func(place drill.Place) error {
			step(place, " has its cap lifted")
			return r.Uncap(place.Account)
		},
		Saw: func(act protocol.Act) { showAct(&swarm, act, progress) },
	}
	driving, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(r.awaitHalt(driving)) }()
	if err := driver.Drive(driving); err != nil {
		return err
	}
	return r.AwaitExit(ctx)
}

// awaitHalt says why the run stopped short. If it completes, its log ends the drive.
func (r *Run) awaitHalt(ctx context.Context) error {
	if err := r.AwaitExit(ctx); err != nil {
		return err
	}
	view, err := r.Status()
	if err == nil && view.Status == protocol.Completed {
		return cmp.Or(sleep(ctx, busyPatience), errors.New("the run completed, and never released the lead"))
	}
	return cmp.Or(err, fmt.Errorf("the run is %s: %s", view.Status, view.Reason))
}

// showAct tells the timeline's new marks, and the messages between lanes, which it lacks.
func showAct(swarm *plan.State, act protocol.Act, progress func(protocol.Mark)) {
	shown := len(swarm.Timeline)
	swarm.Apply(act)
	for _, mark := range swarm.Timeline[shown:] {
		progress(mark)
	}
	switch {
	case act.Ask != nil:
		progress(protocol.Mark{TS: act.TS, Kind: "ask", Task: act.From, Text: "to " + act.Ask.To + ": " + act.Ask.Text})
	case act.Reply != nil:
		progress(protocol.Mark{TS: act.TS, Kind: "reply", Task: act.From, Text: act.Reply.Text})
	}
}
