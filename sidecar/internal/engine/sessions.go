package engine

import (
	"encoding/json"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/runs"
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

type sessionOwner struct {
	name string
	sessionKey
}

// sessionOwner is taken before the goal is added to the brief.
func (t *turn) sessionOwner() sessionOwner {
	key := sessionKey{Provider: t.launch.Provider, Brief: words.Digest(t.role.Brief + t.team.Goal), GivenUp: t.state.Seats[t.launch.Name].Session}
	if t.launch.Account != string(t.launch.Provider) {
		key.Account = t.launch.Account
	}
	return sessionOwner{t.launch.Name, key}
}

func readSessions(run runs.Run) sessions {
	var s sessions
	data, _ := os.ReadFile(run.SessionsPath())
	if json.Unmarshal(data, &s) != nil || s.Participants == nil || s.Format > protocol.FormatVersion {
		s.Participants = map[string]savedSession{}
	}
	return s
}

func (s sessions) resumable(owner sessionOwner) agent.Session {
	if saved := s.Participants[owner.name]; saved.sessionKey == owner.sessionKey {
		return saved.Session
	}
	return agent.Session{}
}

// update reports whether there is anything new to write.
func (s sessions) update(owner sessionOwner, session agent.Session) bool {
	if session == s.resumable(owner) {
		return false
	}
	s.Participants[owner.name] = savedSession{session, owner.sessionKey}
	return true
}

func (s sessions) write(run runs.Run) error {
	s.Format = protocol.FormatVersion
	return journal.CacheJSON(run.SessionsPath(), s)
}
