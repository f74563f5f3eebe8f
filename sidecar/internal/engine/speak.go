package engine

import (
	"context"
	"errors"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project/memory"
	"autodev/sidecar/internal/rules"
)

// speak gives a participant its turn.
func (e *engine) speak(ctx context.Context, speak rules.Speak) error {
	inheritance, err := e.inheritance(speak.Participant.Name)
	if err != nil {
		return err
	}
	news, err := e.turnPrompt(speak)
	if err != nil {
		return err
	}
	t, err := e.participantTurn(speak.Participant, inheritance+news)
	if err != nil {
		return err
	}
	t.why = string(speak.Rule)
	return e.markEdits(ctx, func() error {
		outcome, err := t.runInSession(ctx)
		if outcome == protocol.OutcomeSilent {
			e.warn("%s ended its turn without a post.", speak.Participant.Name)
		}
		return err
	})
}

// sessionTurn is a participant's turn, whose session may be resumed.
type sessionTurn struct {
	*turn
	owner sessionOwner
}

func (e *engine) participantTurn(participant protocol.Participant, prompt string) (*sessionTurn, error) {
	// This also puts back entries that an editor's stale buffer has saved over.
	if err := memory.Of(e.Run.Project).Ensure(); err != nil {
		e.warn("Cannot keep the memory: %v", err)
	}
	unread, err := ledger.PostsAt(e.Run, e.state.Deliveries...)
	if err != nil {
		return nil, err
	}
	goal, err := e.goal()
	if err != nil {
		return nil, err
	}
	t := &sessionTurn{turn: e.newTurn(participant.Name, protocol.RoleParticipant, participant)}
	memoryFiles := memory.Of(e.Run.Project).FilesToRead(e.job.Workspace.Dir)
	if !participant.Writes {
		memoryFiles = memory.Of(e.Run.Project).FilesToReadInCopy()
	}
	t.role = e.driver.Role(Turn{t.turn, e.team, participant, memoryFiles, unread}, Role{
		Name: protocol.RoleParticipant, Brief: e.prompts.Brief(e.team, participant, memoryFiles), Prompt: prompt,
		Tools: t.participantTools(e.state.Seq), Refuse: func(protocol.Post) error { return nil }, Dir: e.job.Workspace.Dir,
	})
	if e.confined() {
		t.role.Brief += "\n" + e.prompts.Sandbox(participant.Writes)
	}
	t.owner = t.sessionOwner()
	t.role.Brief += e.prompts.Goal(goal)
	if t.session = readSessions(e.Run).resumable(t.owner); t.session.ID != "" {
		t.role.Prompt = e.prompts.Amendments(goal) + t.role.Prompt
	}
	return t, nil
}

// runInSession runs the turn, and keeps its session for the next.
func (t *sessionTurn) runInSession(ctx context.Context) (protocol.Outcome, error) {
	sessions, owner := readSessions(t.Run), t.owner
	t.sessionOpened = func(session agent.Session) {
		if session.ID != sessions.resumable(owner).ID && sessions.update(owner, session) {
			_ = sessions.write(t.Run) // Without it, a crash costs a fresh session.
		}
	}
	outcome, err := t.run(ctx)
	if sessions.update(owner, t.session) {
		err = errors.Join(err, sessions.write(t.Run))
	}
	return outcome, err
}

func (e *engine) turnPrompt(speak rules.Speak) (string, error) {
	unread := e.state.Unread(speak.Participant.Name)
	messages, err := ledger.PostsAt(e.Run, unread.Messages...)
	if err != nil {
		return "", err
	}
	latest, err := ledger.Posts(e.Run, unread.After, int(e.state.Seq-unread.After))
	if err != nil {
		return "", err
	}
	return e.prompts.Turn(e.budgeted(), e.team.Config, prompt.Turn{
		Speak: speak, Unread: unread, Index: append(messages, latest...), Unfinished: e.repo.Unfinished(), Now: time.Now(),
	}), nil
}
