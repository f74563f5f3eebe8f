package engine

import (
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

// failureChars bounds what the journal keeps of a provider's message.
const failureChars = 500

// lostTurn is nil for a failure that the run cannot get over by itself.
func (t *turn) lostTurn(failure *agent.Failure) *protocol.LostTurn {
	lost := protocol.LostTurn{Message: t.quote(failure.Message, failureChars), Fix: failure.Fix}
	switch kind := failure.Kind; {
	case kind == agent.Crashed && t.launch.ForPacket:
		return nil // Its successor can do without its words.
	case kind == agent.UsageLimit:
		if lost.Kind = protocol.LostToLimit; failure.OfModel {
			lost.Model = protocol.ModelName(t.launch.Model)
		}
	case kind == agent.Outage, kind == agent.Crashed:
		lost.Kind = protocol.LostToOutage
	case kind == agent.ContextOverflow:
		lost.Kind, lost.Fresh = protocol.LostToOverflow, t.session.ID == ""
		return &lost
	// An account that the run chose, and not the user, is no reason to stop while others remain.
	case kind == agent.LoginNeeded, t.launch.Account != t.homeAccount(t.settings.Name):
		lost.Kind = protocol.LostToLogin
		return &lost
	default:
		return nil
	}
	lost.Until = t.state.RetryAt(t.team.Config, t.launch.Account, lost, failure.ResetsAt, time.Now())
	return &lost
}

// reportLost tells the user of a lost turn that has been stored, and the machine's other runs of the account's state.
func (t *turn) reportLost(lostTurn protocol.LostTurn, failure *agent.Failure) error {
	t.Warn("%s lost its turn on @%s: %s", t.launch.Name, t.launch.Account, t.quote(failure.Error(), feedChars))
	machine, account := t.machine, t.accountOf(t.settings)
	var err error
	switch failure.Kind {
	case agent.LoginNeeded:
		err = machine.SetAside(account, lostTurn.Message, lostTurn.Fix)
	case agent.UsageLimit:
		err = machine.Refused(account, protocol.Refusal{Model: lostTurn.Model, Until: lostTurn.Until})
	}
	if err != nil {
		t.Warn("Cannot tell other runs about @%s: %v", account.Name, err)
	}
	// With one account that needs a login the run pauses, and its status says as much.
	setAside := lostTurn.Kind == protocol.LostToLogin && len(t.pool) > 1
	persists := failure.Kind == agent.Crashed && t.state.LosingStreaks[account.Name].JustOutOfRetries()
	if !setAside && !persists {
		return nil
	}
	post, err := t.ledger.Post(t.state.LostTurnNotice(t.settings.Name, account.Name))
	if err == nil {
		t.Tell(protocol.Alert{Kind: protocol.AlertNotice, Status: t.state.Status, Text: post.Notice.Text, Next: lostTurn.Fix})
	}
	return err
}
