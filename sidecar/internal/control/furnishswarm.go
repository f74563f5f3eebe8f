package control

import (
	"slices"

	"autodev/shared/protocol"
)

// roomyPool is the lead's account, the deputy's, and two for lanes: with fewer, nothing runs in parallel.
const roomyPool = 4

// furnishSwarm gives the team a lead, and proposes shareLeadAccount if its pool
// is small. Like any edit, neither counts until it is confirmed.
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
	if err != nil || len(pool) >= roomyPool {
		return written, err
	}
	file, err := r.Project.ProposeSharing()
	if err == nil && file != "" {
		written = append(written, file)
	}
	return written, err
}
