package engine

import (
	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/words"
)

// sessions is sessions.json. Losing it costs a fresh session each, and no more.
type sessions struct {
	Format       int                     `json:"format"`
	Participants map[string]savedSession `json:"participants"`
}

type savedSession struct {
	agent.Session
	sessionKey
}

// sessionKey is all that must be unchanged for a session to be resumed.
type sessionKey struct {
	Provider protocol.Provider `json:"provider"`
	// Account is empty for the provider's default login.
	Account string `json:"account,omitzero"`
	// Brief is a digest. Providers keep the brief that a session began with, so
	// a new goal or role needs a new session. An amendment to the goal does not.
	Brief string `json:"brief"`
	// GivenUp counts the sessions that a handoff or an overflow has ended.
	GivenUp int `json:"givenUp,omitzero"`
}

// resumeSession gives the turn the session that it may resume, if any. It comes before the goal is added to the brief.
func (t *turn) resumeSession() {
	name := t.launch.Name
	key := sessionKey{Provider: t.launch.Provider, Brief: words.Digest(t.role.Brief + t.team.Goal), GivenUp: t.state.Seats[name].Session}
	if t.launch.Account != string(t.launch.Provider) {
		key.Account = t.launch.Account
	}
	file, err := journal.ReadJSON[sessions](t.Run.SessionsPath())
	if err != nil || file.Participants == nil || file.Format > protocol.FormatVersion {
		file.Participants = map[string]savedSession{}
	}
	if saved := file.Participants[name]; saved.sessionKey == key {
		t.session = saved.Session
	}
	kept := t.session
	t.keepSession = func(session agent.Session) error {
		if session == kept {
			return nil
		}
		kept, file.Participants[name] = session, savedSession{session, key}
		return journal.CacheJSON(t.Run.SessionsPath(), sessions{protocol.FormatVersion, file.Participants})
	}
}
