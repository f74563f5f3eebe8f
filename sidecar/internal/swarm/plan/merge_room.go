package plan

import (
	"cmp"
	"slices"

	"autodev/shared/protocol"
)

// beingChecked lists the tasks whose checks are in hand on a worker, or with "", on the lead's host.
func (s *State) beingChecked(worker string) []*Task {
	return where(s.stacked, func(t *Task) bool {
		return t.merge.try != 0 && t.merge.stage == protocol.StageChecks && t.merge.worker == worker
	})
}

func countBatches(tasks []*Task) int {
	tries := map[int]bool{}
	for _, t := range tasks {
		tries[t.merge.try] = true
	}
	return len(tries)
}

// roomForChecks names a worker, or "" for the lead's host, for each batch that could begin with this task.
// A lane runs the same checks, so a host holds a batch for each lane that it could run, and does not.
func (s *State) roomForChecks(t *Task) (room []string) {
	lanes, share := s.load().hosts, (s.Team.Config.MaxLanes+len(s.Hosts)-1)/max(len(s.Hosts), 1)
	for _, host := range s.Hosts {
		idle := min(cmp.Or(host.Lanes, share), s.Team.Config.MaxLanes) - lanes[host.Name]
		if host.Name == s.Lead.Host {
			checked := s.beingChecked("")
			if t.merge.isolated || len(checked) > 0 && checked[0].merge.isolated {
				idle = 1
			}
			room = append(slices.Repeat([]string{""}, max(0, max(idle, 1)-countBatches(checked))), room...)
		} else if t.Repo == "" && !t.merge.isolated {
			room = append(room, slices.Repeat([]string{host.Name}, max(0, idle-countBatches(s.beingChecked(host.Name))))...)
		}
	}
	return room
}

// beginBatch puts a batch's checks in hand.
func (s *State) beginBatch(worker string, batch []*Task) {
	others := s.beingChecked(worker)
	for _, t := range slices.Concat(others, batch) {
		t.merge.exposed = worker != "" || len(others) > 0
	}
	s.begin(worker, batch...)
}
