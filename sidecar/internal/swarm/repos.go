package swarm

import (
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/swarm/brief"
)

// lanesLogs are the folders with the check logs and packets of the tasks that are under way.
// The rest of a lane's folder has its review's proofs, which no writer may read.
func (l *lead) lanesLogs() (dirs []string) {
	for _, task := range l.Plan().Tasks {
		if folder := l.Run.Lane(task.ID); task.Lane.Host == l.Name && task.Live() {
			dirs = append(dirs, folder.ChecksDir(), folder.HandoffDir())
		}
	}
	return dirs
}

// otherRepos are those of the config's that the lead and the audit may read.
func (l *lead) otherRepos() (dirs []string) {
	if l.IsWorker() {
		return nil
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
	for _, lane := range l.Plan().Lanes() {
		if lane.Repo != "" && lane.State == protocol.TaskMerged {
			landed = append(landed, brief.Landed{Task: lane.Task, Dir: l.Run.Project.RepoDir(lane.Repo), Commit: lane.Commit})
		}
	}
	return landed
}
