package machines

import (
	"os"
	"regexp"
	"strings"
)

// checkCleanUp runs what the docs give for after a run, on the machine that began it and then on its workers.
func (m *machine) checkCleanUp(workers ...*machine) {
	m.t.Helper()
	page, err := os.ReadFile("../../../docs/machines.md")
	must(m.t, err)
	blocks := regexp.MustCompile("(?s)## After a run.*?```sh(.*?)```.*?```sh(.*?)```").FindStringSubmatch(string(page))
	if blocks == nil {
		m.t.Fatal("docs/machines.md has no commands under After a run")
	}
	run, board := m.place.Run, m.etcd.Settings
	m.box.Link("etcdctl", m.etcd.Program("etcdctl"))
	for name, value := range map[string]string{
		"ENDPOINTS": board.Endpoints[0], "CACERT": board.CA, "CERT": board.Cert, "KEY": board.Key, "DIAL_TIMEOUT": "1m", "COMMAND_TIMEOUT": "1m",
	} {
		m.box.Setenv("ETCDCTL_"+name, value)
	}
	m.run("sh", "-ec", "RUN="+run+blocks[1])
	equal(m.t, "the remote's refs", m.remote.git("for-each-ref", "--format=%(refname)"), "refs/heads/main")
	equal(m.t, "etcd's keys", strings.TrimSpace(string(m.etcd.Control("get", "", "--prefix", "--keys-only"))), "")
	for _, worker := range workers {
		worker.run("sh", "-ec", "RUN="+run+blocks[2])
		if left := worker.run("sh", "-ec", "git branch; git worktree list; ls ~/.autodev ~/.autodev/worker"); strings.Contains(left, run) {
			m.t.Errorf("%s still has some of the run:\n%s", worker.name, left)
		}
	}
}
