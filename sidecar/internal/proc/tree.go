package proc

import (
	"maps"
	"os"
	"slices"
	"time"

	"autodev/shared/protocol"
)

const (
	// termWait is how long a tree has to exit before it is killed.
	termWait = 2 * time.Second
	// killWait bounds the wait for what even a kill does not end, such as
	// another user's process or one stuck on a dead mount.
	killWait  = 5 * time.Second
	pollEvery = 20 * time.Millisecond
)

// EndTree ends root and its descendants, whatever group or session they are in:
// it asks, waits briefly, then kills, and returns when they are gone. It does
// nothing if root has exited or its pid has been reused, and spares the caller.
//
// A descendant that has both lost its parent and left the tree's sessions is
// beyond its reach; Marked finds those.
func EndTree(root protocol.Process) {
	first, err := inspect(root.PID)
	if root.PID <= 0 || err != nil || first.Process != root || first.exited {
		return
	}
	members := tree{root.PID: first}
	for _, p := range members.live() {
		terminate(p)
	}
	for start := time.Now(); time.Since(start) < termWait+killWait; time.Sleep(pollEvery) {
		live := members.live()
		if len(live) == 0 {
			return
		}
		if time.Since(start) >= termWait {
			for _, p := range live {
				kill(p)
			}
		}
	}
}

// tree holds every member seen so far, by pid. The dead stay in it, because
// their orphans are known only by the group or session that they led.
type tree map[int]entry

// live adds the members that have appeared, and returns those still running.
func (t tree) live() []protocol.Process {
	if all, err := table(); err == nil {
		t.grow(all)
	}
	var live []protocol.Process
	// Oldest first, as a rule, so that a shell does not go on to its next command when its child is ended.
	for _, pid := range slices.Sorted(maps.Keys(t)) {
		if member := t[pid]; pid != os.Getpid() && Alive(member.Process) {
			live = append(live, member.Process)
		}
	}
	return live
}

func (t tree) grow(all map[int]entry) {
	for pid, member := range t {
		if now, ok := all[pid]; ok && now.Process != member.Process {
			delete(t, pid)
		}
	}
	for grew := true; grew; {
		grew = false
		for pid, e := range all {
			if _, known := t[pid]; !known && t.owns(e) {
				t[pid], grew = e, true
			}
		}
	}
}

func (t tree) owns(e entry) bool {
	parent, hasParent := t[e.parent]
	_, inGroup := t[e.group]
	_, inSession := t[e.session]
	return hasParent && e.childOf(parent) || inGroup || inSession
}

// EndAlone ends p as EndTree would, but spares its descendants.
func EndAlone(p protocol.Process) {
	terminate(p)
	for start := time.Now(); Alive(p) && time.Since(start) < termWait+killWait; time.Sleep(pollEvery) {
		if time.Since(start) >= termWait {
			kill(p)
		}
	}
}
