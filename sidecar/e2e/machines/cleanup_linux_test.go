package machines

import (
	"os"
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
)

// checkArchive archives a completed run while the remote is away, and has the doctor finish that.
func (m *machine) checkArchive() {
	m.t.Helper()
	run := m.place.Run
	shown := func() string {
		return m.autodev("lanes", "--json", "--run", run) + m.autodev("thread", "--lane", "one", "--run", run)
	}
	before := shown()
	// These are another run's, whose id begins with this one's.
	otherRef, otherKey := "refs/autodev/"+run+"2/target", "autodev/"+run+"2/acts//000000001"
	m.remote.git("update-ref", otherRef, "main")
	m.etcd.Control("put", otherKey, "{}")

	m.git("remote", "set-url", "origin", filepath.Join(m.dir, "away"))
	contains(m.t, "what new-run says", m.autodev("new-run", "--yes"), run+" is not yet removed")
	m.git("remote", "set-url", "origin", m.remote.url)
	diagnosis, _ := m.command("autodev", "doctor").CombinedOutput() // it may find other faults
	equal(m.t, "whether the doctor failed too", strings.Contains(string(diagnosis), "not yet removed"), false)

	m.checkLeft(otherRef+"\nrefs/heads/main", otherKey)
	equal(m.t, "the branches", m.git("branch", "--format=%(refname:short)"), "main")
	m.etcd.Stop()
	equal(m.t, "the archived run", shown(), before)
	records, _ := filepath.Glob(filepath.Join(m.home(), "*", "archives", run, "board", run+".shared.json"))
	equal(m.t, "its records of sharing", len(records), 1)
	equal(m.t, "deleting that, as for a remote that is gone", os.Remove(records[0]), nil)
	equal(m.t, "the archived run without it", shown(), before)
	m.etcd.Restart()
}

func (s *scene) checkLeft(refs, keys string) {
	s.t.Helper()
	equal(s.t, "the remote's refs", s.remote.git("for-each-ref", "--format=%(refname)"), refs)
	equal(s.t, "etcd's keys", strings.TrimSpace(string(s.etcd.Control("get", "", "--prefix", "--keys-only"))), keys)
}

// checkCleared expects a worker to clear away all of the run but the lanes of these tasks.
func (m *machine) checkCleared(kept ...string) {
	m.t.Helper()
	said, branches := m.hear(protocol.WorkerCleared).Text, ""
	m.checkout = m.clone
	for _, task := range kept {
		branch := "autodev/" + m.place.Run + "-" + task
		contains(m.t, "what the worker says", said, "is kept, on the branch "+branch)
		branches += branch + "\n"
	}
	equal(m.t, "the branches on "+m.name+", which says "+said, m.git("branch", "--format=%(refname:short)"), branches+"main")
	equal(m.t, "its worktrees", strings.Count(m.git("worktree", "list"), "\n"), len(kept))
	if len(kept) == 0 {
		equal(m.t, "its checkpoints", m.git("for-each-ref", "refs/autodev"), "")
	}
}
