package scripted

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/accounts"
	"autodev/sidecar/internal/demo"
	"autodev/sidecar/internal/drill"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/swarm/plan"
)

// releasePatience is how long a run that has completed gets to release the lead.
const releasePatience = 10 * time.Second

// drillLimit ends a drill that has stalled. The run has it as its deadline too, in case the drill itself is killed.
const drillLimit = 30 * time.Minute

// DrillAccounts picks the accounts that a real drill would spend, best first.
// Each has a reading, as a cap only lowers one.
func DrillAccounts(ctx context.Context, run *control.Run) ([]protocol.Account, error) {
	machine := run.Machine()
	all, listErr := machine.List()
	surveyed, err := machine.Measure(ctx, "", "")
	if err := cmp.Or(run.Authorize(), listErr, err); err != nil {
		return nil, err
	}
	var fit []protocol.Account
	var unfit strings.Builder
	slices.SortStableFunc(surveyed, capacity.Order(""))
	for _, c := range surveyed {
		account, onMachine := capacity.Pool(all).Account(c.Account)
		switch {
		case !onMachine:
		case !accounts.IsStandard(c.Provider):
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
func Drill(ctx context.Context, run *control.Run, spent []protocol.Account, progress func(protocol.Mark)) (protocol.DrillResult, error) {
	result := protocol.DrillResult{Real: spent != nil}
	if err := run.Authorize(); err != nil {
		return result, err
	}
	cast, env := drill.Cast{Accounts: spent}, demo.Environment()
	if !result.Real {
		cast = drill.Scripted([]string{run.Binary, "drill", "agent"})
		env = slices.DeleteFunc(env, func(variable string) bool { return strings.HasPrefix(variable, "AGENTKIT_") })
	}
	for _, account := range spent {
		lease, err := run.Machine().Lease(account, "autodev drill")
		if err != nil {
			return result, fmt.Errorf("@%s cannot be used now: %w; see `autodev capacity leases`", account.Name, err)
		}
		defer lease.Release()
	}
	scratch, err := os.MkdirTemp("", "autodev-drill-")
	if err != nil {
		return result, err
	}
	played := &control.Run{Binary: run.Binary, Env: env, Provider: run.Provider}
	if err := startDrill(ctx, played, scratch, cast); err != nil {
		return result, errors.Join(err, os.RemoveAll(scratch))
	}
	result.Root, result.Home, result.Evidence = played.Project.Root, played.Project.Home(), played.ResultsDir()
	if err := drive(ctx, played, progress); err != nil {
		result.Problem = err.Error()
	}
	// Whatever ended it, no daemon may be left to spend.
	ctx = context.WithoutCancel(ctx)
	_, stopErr := played.Stop(ctx)
	exitErr := played.AwaitExit(ctx)
	state, err := ledger.Read(played.Run)
	if err := errors.Join(stopErr, exitErr, err); err != nil {
		return result, err
	}
	evidence, err := drill.Gather(ctx, place.Own(played.Run, state.Begin.Run).Acts(), result.Root, played.Dir)
	if err != nil {
		return result, fmt.Errorf("gather the evidence in %s: %w", scratch, err)
	}
	evidence.Status, evidence.Shared = state.Status, cast.Shared()
	result.Findings, result.Passed = drill.Judge(evidence)
	result.Passed = result.Passed && result.Problem == ""
	return result, evidence.Save(result)
}

func startDrill(ctx context.Context, run *control.Run, scratch string, cast drill.Cast) error {
	root, err := drill.Create(ctx, scratch, cast)
	if err == nil {
		err = open(ctx, run, root, cast.Accounts...)
	}
	if err == nil {
		_, err = run.Inbox().Put(protocol.Request{Kind: protocol.RequestDeadline, Until: protocol.At(time.Now().Add(drillLimit))})
	}
	if err == nil {
		// A start that is cut short could leave a daemon behind.
		_, err = run.Start(context.WithoutCancel(ctx))
	}
	return err
}

// drive returns once the run has completed, or with the reason that it will not.
func drive(ctx context.Context, run *control.Run, progress func(protocol.Mark)) error {
	state, err := ledger.Read(run.Run)
	if err != nil {
		return err
	}
	var swarm plan.State
	step := func(place drill.Place, text string) {
		progress(protocol.Mark{TS: protocol.At(time.Now()), Kind: protocol.MarkCapacity, Task: "drill", Text: "@" + place.Account + text})
	}
	driver := drill.Driver{
		Acts: place.Own(run.Run, state.Begin.Run).Acts(),
		Cap: func(place drill.Place) error {
			step(place, fmt.Sprintf(" is capped to %d%%", drill.CapPercent))
			return run.Machine().SetCaps(map[string]float64{place.Account: drill.CapPercent})
		},
		Lift: func(place drill.Place) error {
			step(place, " has its cap lifted")
			return run.Machine().LiftCaps(place.Account)
		},
		Saw: func(act protocol.Act) { showAct(&swarm, act, progress) },
	}
	driving, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(awaitHalt(driving, run)) }()
	if err := driver.Drive(driving); err != nil {
		return err
	}
	return run.AwaitExit(ctx)
}

// awaitHalt says why the run stopped short. If it completes, its log ends the drive.
func awaitHalt(ctx context.Context, run *control.Run) error {
	if err := run.AwaitExit(ctx); err != nil {
		return err
	}
	view, err := run.Status()
	if err == nil && view.Status == protocol.Completed {
		return cmp.Or(alarm.Sleep(ctx, releasePatience), errors.New("the run completed, and never released the lead"))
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
