package engine

import (
	"encoding/json"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
)

// sessions is sessions.json. Losing it costs a fresh session each, and no more.
type sessions struct {
	Format       int                     `json:"format"`
	Participants map[string]savedSession `json:"participants"`
}

type savedSession struct {
	agent.Session
	Provider protocol.Provider `json:"provider"`
	// Brief is a digest. Providers keep the brief that a session began with, so
	// a new goal or role needs a new session.
	Brief string `json:"brief"`
}

func readSessions(p project.Project) sessions {
	var s sessions
	data, _ := os.ReadFile(p.SessionsPath())
	if json.Unmarshal(data, &s) != nil || s.Participants == nil || s.Format > protocol.FormatVersion {
		s.Participants = map[string]savedSession{}
	}
	return s
}

func (s sessions) resumable(p protocol.Participant, brief string) agent.Session {
	if saved := s.Participants[p.Name]; saved.Provider == p.Provider && saved.Brief == digest(brief) {
		return saved.Session
	}
	return agent.Session{}
}

// update reports whether there is anything new to write.
func (s sessions) update(p protocol.Participant, brief string, session agent.Session) bool {
	if session == s.resumable(p, brief) {
		return false
	}
	s.Participants[p.Name] = savedSession{Session: session, Provider: p.Provider, Brief: digest(brief)}
	return true
}

func (s sessions) write(p project.Project) error {
	s.Format = protocol.FormatVersion
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return journal.WriteCache(p.SessionsPath(), data)
}
