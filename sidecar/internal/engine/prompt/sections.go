package prompt

import "autodev/shared/protocol"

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
