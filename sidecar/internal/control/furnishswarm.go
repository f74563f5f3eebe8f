package control

import (
	"cmp"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
)

// roomyPool is the lead's account, the deputy's, and two for lanes: with fewer, nothing runs in parallel.
const roomyPool = 4

// furnishSwarm gives the team a lead, and proposes shareLeadAccount if its pool is
// small. Like any edit, none counts until it is confirmed.
func (r *Run) furnishSwarm() (written []string, err error) {
	_, team, err := r.onDisk()
	if err != nil {
		return nil, err
	}
	if _, led := team.Leader(); !led {
		writer := max(slices.IndexFunc(team.Participants, func(p protocol.Participant) bool { return p.Writes }), 0)
		file, err := r.Project.AddLead(team.Participants[writer])
		if err != nil {
			return nil, err
		}
		written = append(written, file)
	}
	pool, err := r.machine().Pool(team)
	if err != nil {
		return written, err
	}
	settings, err := project.ReadSettings(r.machine().Home)
	if err != nil {
		return written, err
	}
	var config string
	// What a lane installs is carried only on one machine, and only with the lane's own commit.
	if len(settings.Board.Endpoints) > 0 || team.Config.MergeVia == protocol.MergePR {
		config, err = r.Project.ProposeSetup()
	}
	if err == nil && len(pool) < roomyPool {
		var shared string
		shared, err = r.Project.ProposeSharing()
		config = cmp.Or(config, shared)
	}
	if err == nil && config != "" {
		written = append(written, config)
	}
	return written, err
}
