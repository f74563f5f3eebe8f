package prompt

import (
	"strings"

	"autodev/shared/protocol"
)

// Brief is what a participant is told in every turn, byte for byte, so that providers can cache it.
func (t Templates) Brief(team protocol.Team, self protocol.Participant, memory string) string {
	self.Role = strings.TrimSpace(self.Role)
	return t.Render("brief.md", struct {
		Team   protocol.Team
		Self   protocol.Participant
		Memory string
	}{team, self, memory})
}

// Sandbox follows the brief of an agent that is confined.
func (t Templates) Sandbox(writes bool) string { return t.Render("sandbox.md", writes) }

// Copy is what an agent in a scratch copy is told of it.
type Copy struct {
	// Independent is true of one that has no seat on the thread, and so no gates.
	Independent, Confined, Browser bool
}

// Copy follows the brief of an agent that does not write.
func (t Templates) Copy(facts Copy) string { return t.Render("copy.md", facts) }

// Others is what a participant is told of the project's other runs.
type Others struct {
	// Apart is true of a run that works beside them.
	Apart bool
	// Lasting is the text of the memory's lasting entries.
	Lasting string
}

// Others follows a brief. It is empty if there is nothing to tell.
func (t Templates) Others(facts Others) string {
	if facts == (Others{}) {
		return ""
	}
	return "\n" + t.Render("others.md", facts)
}

// maxUserFiles bounds the list of the user's unfinished work.
const maxUserFiles = 30

// UserWork follows a brief with the changes of the user's that a commit holds, if there are any.
func (t Templates) UserWork(commit string, changes []protocol.Change) string {
	if len(changes) == 0 {
		return ""
	}
	shown := min(len(changes), maxUserFiles)
	return "\n" + t.Render("user-work.md", struct {
		Commit  string
		Changes []protocol.Change
		More    int
	}{commit, changes[:shown], len(changes) - shown})
}

// Tools follows the brief of a program that nothing else tells of its tools.
func (t Templates) Tools(provider protocol.Provider) string {
	if provider != protocol.Command {
		return ""
	}
	return "\n" + t.Render("command.md", nil)
}
