package setup

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/accounts"
	"autodev/sidecar/internal/secret"
	"autodev/sidecar/internal/workspace"
)

// Live is the live tests that could be taken on this machine: one on each account that is ready.
type Live struct {
	// Payers are the accounts that they would spend.
	Payers []protocol.Payer

	run     *control.Run
	machine accounts.Machine
	// settings holds, by account, those of its first participant.
	settings map[string]protocol.Participant
}

// PlanLive picks the accounts that a diagnosis has found ready. The command provider's programs are not told what to do, so they are left out.
func PlanLive(run *control.Run, diagnosis protocol.Diagnosis) (Live, error) {
	live := Live{run: run, machine: run.Machine(), settings: map[string]protocol.Participant{}}
	if err := cmp.Or(run.Authorize(), run.CheckConfinement(nil)); err != nil {
		return live, err
	}
	for _, health := range diagnosis.Agents {
		account, err := live.machine.Account(cmp.Or(health.Account, string(health.Provider)))
		settings, planned := live.settings[account.Name]
		if err != nil || planned || health.Problem != "" || health.Provider == protocol.Command {
			continue
		}
		if len(health.UsedBy) > 0 {
			settings, _ = live.machine.Team.Participant(health.UsedBy[0])
		}
		if len(health.Command) > 0 { // The turns start in another folder than the project's.
			settings.Command = append([]string{health.Path}, health.Command[1:]...)
		}
		live.settings[account.Name] = settings
		payer := protocol.Payer{Account: account, UsedBy: health.UsedBy}
		payer.Keys, payer.KeyOverrides = providers.Keys(account.Provider, run.Env)
		live.Payers = append(live.Payers, payer)
	}
	return live, nil
}

// Take takes the tests side by side, and adds them to a diagnosis.
func (l Live) Take(ctx context.Context, diagnosis *protocol.Diagnosis) error {
	diagnosis.Live = make([]protocol.LiveTest, len(l.Payers))
	errs := make([]error, len(l.Payers))
	var testing sync.WaitGroup
	for i, payer := range l.Payers {
		testing.Go(func() { diagnosis.Live[i], errs[i] = l.test(ctx, payer) })
	}
	testing.Wait()
	secrets := new(secret.Known)
	secrets.LearnEnv(l.run.Env)
	for _, test := range diagnosis.Live {
		for i, step := range test.Steps {
			test.Steps[i].Text = secrets.Mask(step.Text)
			diagnosis.OK = diagnosis.OK && step.Result != protocol.LiveFailed
		}
	}
	return cmp.Or(ctx.Err(), errors.Join(errs...))
}

func (l Live) test(ctx context.Context, payer protocol.Payer) (protocol.LiveTest, error) {
	t := liveTest{
		provider: providers.On(l.run.Provider(payer.Provider), payer.Account), settings: l.settings[payer.Name], bin: l.run.Binary,
		shell:    workspace.Shell{Run: l.run.Run, Env: l.run.Env},
		measured: func(reading protocol.Reading) { _ = l.machine.Record(payer.Account, reading) }, // The last step shows what is missing.
	}
	if l.machine.Confirmed { // Until then, what the repository asks of the sandbox counts for nothing.
		t.shell.Allowed = l.machine.Team.Config.Sandbox
	}
	t.LiveTest = protocol.LiveTest{Account: payer.Name, Provider: payer.Provider, Model: t.settings.Model}

	before, err := l.machine.Measure(ctx, payer.Name, t.Model)
	if err != nil {
		return t.LiveTest, err
	}
	if c := before[0]; c.Bar != "" && c.Bar != protocol.BarLogin {
		t.add("turn", protocol.LiveSkipped, "not taken, as "+c.Reason)
	} else if err := t.takeTurns(ctx); err != nil {
		return t.LiveTest, err
	}
	after, err := l.machine.Measure(ctx, payer.Name, t.Model)
	switch {
	case err != nil:
	case len(after[0].Windows) > 0:
		t.add("capacity", protocol.LivePassed, after[0].Line)
	case after[0].Bar != "":
		t.add("capacity", protocol.LiveSkipped, after[0].Reason)
	default:
		t.add("capacity", protocol.LiveSkipped, after[0].Reason+", so a limit will be known only once it is reached")
	}
	return t.LiveTest, err
}
