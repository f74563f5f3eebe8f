package plan

import (
	"maps"
	"slices"
)

// Copy returns a state that no later Apply changes. It is only for reading, by any number
// of goroutines. It shares with s whatever Apply only appends to, or replaces whole.
func (s *State) Copy() *State {
	c := *s
	c.Epochs, c.Asks, c.spent = slices.Clone(s.Epochs), slices.Clone(s.Asks), slices.Clone(s.spent)
	c.escalations, c.failedLeads = slices.Clone(s.escalations), slices.Clone(s.failedLeads)
	c.mail, c.rulings = maps.Clone(s.mail), maps.Clone(s.rulings)
	c.keys, c.sole = nil, nil // only Admit and Apply read them
	if s.Lead != nil {
		c.Lead = new(*s.Lead)
	}
	c.Hosts = nil
	for _, host := range s.Hosts {
		c.Hosts = append(c.Hosts, new(*host))
	}
	c.byID = make(map[string]*Task, len(s.Tasks))
	for _, t := range s.Tasks {
		c.byID[t.ID] = new(*t)
	}
	c.Tasks, c.queue, c.stacked = c.tasksNamed(ids(s.Tasks)), c.tasksNamed(ids(s.queue)), c.tasksNamed(ids(s.stacked))
	return &c
}
