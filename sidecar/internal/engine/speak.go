package engine

import (
	"context"
	"errors"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

// speak gives a participant its turn.
func (e *engine) speak(ctx context.Context, speak rules.Speak) (err error) {
	participant := speak.Participant
	// This also puts back entries that an editor's stale buffer has saved over.
	if err := e.Project.EnsureMemory(); err != nil {
		e.warn("Cannot keep the memory: %v", err)
	}
	t := e.newTurn(participant.Name, protocol.RoleParticipant, participant)
	t.why = string(speak.Rule)
	t.brief = e.prompts.Brief(e.team, participant, e.Project.MemoryFrom(e.checkout))
	if t.prompt, err = e.turnPrompt(speak); err != nil {
		return err
	}
	t.tools = t.participantTools(e.state.Seq)
	detach, err := t.attachBrowser(ctx)
	if err != nil {
		return err
	}
	defer detach()

	sessions := readSessions(e.Project)
	t.session = sessions.resumable(participant, t.brief)
	t.sessionOpened = func(session agent.Session) {
		if session.ID != sessions.resumable(participant, t.brief).ID && sessions.update(participant, t.brief, session) {
			_ = sessions.write(e.Project) // Without it, a crash costs a fresh session.
		}
	}
	outcome, err := t.run(ctx)
	if outcome == protocol.OutcomeSilent {
		e.warn("%s ended its turn without a post.", participant.Name)
	}
	if sessions.update(participant, t.brief, t.session) {
		err = errors.Join(err, sessions.write(e.Project))
	}
	return err
}

func (e *engine) turnPrompt(speak rules.Speak) (string, error) {
	unread := e.state.Unread(speak.Participant.Name)
	messages, err := ledger.PostsAt(e.Project, unread.Messages...)
	if err != nil {
		return "", err
	}
	latest, err := ledger.Posts(e.Project, unread.After, int(e.state.Seq-unread.After))
	if err != nil {
		return "", err
	}
	return e.prompts.Turn(e.state, e.team.Config, prompt.Turn{
		Speak: speak, Unread: unread, Index: append(messages, latest...), Unfinished: e.repo.Unfinished(), Now: time.Now(),
	}), nil
}
