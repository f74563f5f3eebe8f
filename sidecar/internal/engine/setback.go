package engine

import (
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/words"
)

// failureChars bounds what the journal keeps of a provider's message.
const failureChars = 500

// setback is nil for a failure that the run cannot get over by itself.
func (t *turn) setback(failure *agent.Failure, fresh bool) *protocol.Setback {
	setback := protocol.Setback{Message: words.Cut(failure.Message, failureChars), Fix: failure.Fix}
	switch failure.Kind {
	case agent.UsageLimit:
		setback.Kind = protocol.SetbackLimit
	case agent.Outage:
		setback.Kind = protocol.SetbackOutage
	case agent.ContextOverflow:
		setback.Kind, setback.Fresh = protocol.SetbackOverflow, fresh
		return &setback
	case agent.LoginNeeded:
		setback.Kind = protocol.SetbackLogin
		return &setback
	default:
		// An account that the run chose, and not the user, is no reason to stop while others remain.
		if t.launch.Account == t.homeAccount(t.settings.Name) {
			return nil
		}
		setback.Kind = protocol.SetbackLogin
		return &setback
	}
	setback.Until = t.state.RetryAt(t.team.Config, t.launch.Account, setback.Kind, failure.ResetsAt, time.Now())
	return &setback
}

// publish tells the user of a setback that has been stored, and the machine's other runs of what they share.
func (t *turn) publish(setback protocol.Setback, failure *agent.Failure) error {
	t.warn("%s lost its turn on @%s: %s", t.launch.Name, t.launch.Account, words.Cut(failure.Error(), feedChars))
	machine, account := t.accounts.machine, t.accountOf(t.settings)
	var err error
	switch failure.Kind {
	case agent.LoginNeeded:
		err = machine.SetAside(account, setback.Message, setback.Fix)
	case agent.UsageLimit:
		err = machine.Refused(account, setback.Until.Time)
	}
	if err != nil {
		t.warn("Cannot tell other runs about @%s: %v", account.Name, err)
	}
	// With one account the run pauses, and its status says as much.
	if setback.Kind != protocol.SetbackLogin || len(t.accounts.pool) == 1 {
		return nil
	}
	post, err := t.ledger.Post(t.state.SetAsideNotice(t.settings.Name, account.Name))
	if err == nil && t.Alert != nil {
		t.Alert(protocol.Alert{Kind: protocol.AlertNotice, Status: t.state.Status, Text: post.Notice.Text, Next: setback.Fix})
	}
	return err
}
