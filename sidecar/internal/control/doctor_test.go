package control_test

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/ledger"
)

func (f *fixture) wantProblem(want string) {
	f.t.Helper()
	diagnosis := f.doctor()
	if got := strings.Join(diagnosis.Problems, "\n"); diagnosis.OK != (want == "") || !strings.Contains(got, want) {
		f.t.Errorf("OK is %v, with the problems %q; want %q", diagnosis.OK, got, want)
	}
}

func TestDoctorFindsDamageThatTheCachedStateHides(t *testing.T) {
	for _, name := range []string{"thread.jsonl", "journal.jsonl"} {
		f := newFixture(t)
		l, err := ledger.Open(f.Run.Run)
		f.must(err)
		for range 20 {
			_, err := l.Post(protocol.Post{From: protocol.User, Kind: protocol.Say, Text: "Hello."})
			f.must(err)
			f.must(l.Record(protocol.Entry{}))
		}
		f.must(l.Close())
		f.wantProblem("")

		path := f.Dir + string(os.PathSeparator) + name
		log, err := os.ReadFile(path)
		f.must(err)
		f.must(os.WriteFile(path, bytes.Replace(log, []byte("\n{"), []byte("\n?"), 1), 0o600))
		_, err = ledger.Read(f.Run.Run)
		f.must(err)
		f.wantProblem(path + ":2: damaged record")
	}
}

func TestDoctorFindsARepositoryThatARunCouldNotStartIn(t *testing.T) {
	for script, want := range map[string]string{
		"true":                                  "",
		"touch .git/index.lock":                 "",
		"touch -t 200001010000 .git/index.lock": "index.lock is still there",
		"echo rubbish >.git/index":              "index is damaged",
		"echo '[open' >>.git/config":            "git cannot read this line",
		"git rev-parse HEAD >.git/MERGE_HEAD":   "merge",
	} {
		t.Run(script, func(t *testing.T) {
			f := newFixture(t)
			f.write("config.json", "{}")
			setUp := exec.Command("sh", "-ec", "git init -q; git -c user.name=Dev -c user.email=dev@example.invalid commit -q --allow-empty -m First; "+script)
			setUp.Dir, setUp.Env = f.Project.Root, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
			f.must(setUp.Run())
			f.wantProblem(want)
		})
	}
}

func TestDoctorWarnsOfAnUntestedVersionAndStillPasses(t *testing.T) {
	f := newFixture(t)
	f.health[protocol.Claude] = agent.Health{Path: "claude", Version: "99.0.0"}
	if diagnosis := f.doctor(); !diagnosis.OK || !strings.Contains(diagnosis.Agents[0].Warning, "not 99.0.0") {
		t.Errorf("got %+v", diagnosis)
	}
}

func TestALoggedOutAccountStopsNoRunWhosePoolHasAnother(t *testing.T) {
	loggedOut := agent.Health{Failure: &agent.Failure{Kind: agent.LoginNeeded, Message: "logged out"}}
	missing := agent.Health{Failure: &agent.Failure{Kind: agent.NotInstalled, Message: "missing"}}
	for _, c := range []struct {
		config        string
		claude, codex agent.Health
		starts        bool
	}{
		{config: `{"pool": ["codex"]}`, claude: loggedOut, starts: true},
		{config: `{"pool": ["codex"]}`, claude: loggedOut, codex: loggedOut},
		{config: `{"pool": ["codex"]}`, claude: missing},
		{config: `{}`, claude: loggedOut},
	} {
		f := newFixture(t)
		f.write("config.json", c.config)
		f.confirm()
		f.health[protocol.Claude], f.health[protocol.Codex] = c.claude, c.codex
		if err := f.Machine().Check(t.Context()); (err == nil) != c.starts || f.doctor().OK != c.starts {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
