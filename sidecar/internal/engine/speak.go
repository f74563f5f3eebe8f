package engine

import (
	"cmp"
	"context"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/workspace"
)

// speak gives a participant its turn.
func (e *engine) speak(ctx context.Context, speak rules.Speak) error {
	inheritance, err := e.inheritance(speak.Participant.Name)
	if err != nil {
		return err
	}
	t, err := e.participantTurn(ctx, speak.Participant)
	if err != nil {
		return err
	}
	news, err := t.news(speak)
	if err != nil {
		return err
	}
	t.role.Prompt = inheritance + news + t.role.Prompt
	t.why, t.launch.Listens = string(speak.Rule), agent.Listens(e.Providers(speak.Participant.Provider))
	if len(e.state.NotRead) > 0 {
		t.listening.prompted.Store(e.state.Seq)
	}
	return e.markEdits(ctx, func() error {
		outcome, err := t.run(ctx)
		switch outcome {
		case protocol.OutcomeSilent:
			e.Warn("%s ended its turn without a post.", speak.Participant.Name)
		case protocol.OutcomeInterrupted:
			e.Note("%s's turn was ended for your message. The files it changed are kept.", speak.Participant.Name)
		}
		return err
	})
}

// participantTurn has in its prompt only what follows the thread's news.
func (e *engine) participantTurn(ctx context.Context, participant protocol.Participant) (*turn, error) {
	// This also puts back entries that an editor's stale buffer has saved over.
	if err := e.Run.OpenMemory().Ensure(); err != nil {
		e.Warn("Cannot keep the memory: %v", err)
	}
	goal, err := e.goal()
	if err != nil {
		return nil, err
	}
	t := e.newTurn(participant.Name, protocol.RoleParticipant, participant)
	memoryFiles := e.Run.OpenMemory().FilesToRead(e.job.Workspace.Dir)
	if !participant.Writes {
		memoryFiles = e.Run.OpenMemory().FilesToReadInCopy()
	}
	t.role = e.driver.Role(Turn{t, e.team, participant, memoryFiles}, Role{
		Name: protocol.RoleParticipant, Brief: e.prompts.Brief(e.team, participant, memoryFiles),
		Tools: t.participantTools(e.state.Seq), Refuse: func(protocol.Post) error { return nil }, Dir: e.job.Workspace.Dir,
	})
	if e.confined() {
		t.role.Brief += "\n" + e.prompts.Sandbox(participant.Writes)
	}
	t.resumeSession()
	t.listening.told = goal.Older + len(goal.Corrections)
	t.role.Brief += e.others() + e.userWork(ctx) + e.prompts.Goal(goal)
	if t.session.ID != "" {
		t.role.Prompt += e.prompts.Amendments(goal)
	}
	return t, nil
}

// userWork names the changes that the user had not committed as the run began.
func (e *engine) userWork(ctx context.Context) string {
	commit := cmp.Or(e.job.Workspace.Origin, e.state.Begin.Base.Head)
	changes, _ := workspace.UserWork(ctx, e.repo, commit) // There may be no commit, or this may be another repository.
	return e.prompts.UserWork(commit, changes)
}

// news words what has happened since the participant's last post.
func (t *turn) news(speak rules.Speak) (string, error) {
	unread := t.state.Unread(speak.Participant.Name)
	older, err := ledger.PostsAt(t.Run, prompt.Older(t.state, speak, unread)...)
	if err != nil {
		return "", err
	}
	latest, err := ledger.Posts(t.Run, unread.After, int(t.state.Seq-unread.After))
	if err != nil {
		return "", err
	}
	notes, err := t.Run.OpenMemory().Read()
	return t.prompts.Turn(t.state, t.team.Config, prompt.Turn{
		NoMemory: err == nil && t.session.ID == "" && strings.TrimSpace(notes) == "",
		Speak:    speak, Unread: unread, Index: append(older, latest...), Unfinished: t.repo.Unfinished(), Budget: t.budget, Now: time.Now(),
		AsksOtherwise: t.role.Refuse(protocol.Post{Kind: protocol.Say, Handoff: protocol.User}) != nil,
	}), nil
}
