package swarm

import (
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/swarm/acts"
	"autodev/sidecar/internal/swarm/brief"
	"autodev/sidecar/internal/swarm/plan"
)

// readDirs lets the lead and the audit read the lanes' logs, and the config's other repos.
func (l *lead) readDirs() []string {
	dirs := []string{l.Run.LanesDir()}
	if l.IsWorker() {
		return dirs
	}
	checkout, _ := l.Run.Checkout() // a turn is about to run in it
	for _, repo := range l.Team().Config.Repos {
		// No edit may touch a folder that is listed, so none may overlap the checkout.
		dir := l.Run.Project.RepoDir(repo)
		if _, err := os.Stat(dir); err == nil && !agent.Holds(dir, checkout) && !agent.Holds(checkout, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// landedElsewhere lists the merged tasks that the project's own diff does not show.
func (l *lead) landedElsewhere() (landed []brief.Landed) {
	for _, lane := range acts.Read(l.Log, (*plan.State).Lanes) {
		if lane.Repo != "" && lane.State == protocol.TaskMerged {
			landed = append(landed, brief.Landed{Task: lane.Task, Dir: l.Run.Project.RepoDir(lane.Repo), Commit: lane.Commit})
		}
	}
	return landed
}
