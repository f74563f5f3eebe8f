package project

import (
	"errors"
	"flag"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project/detect"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func initTeam(t *testing.T, p Project, available ...protocol.Provider) protocol.Team {
	t.Helper()
	_, err := p.Init(available)
	must(t, err)
	files, err := p.Files()
	must(t, err)
	team, err := Parse(files)
	must(t, err)
	return team
}

func TestInitWritesTheGoldenTeam(t *testing.T) {
	p := newProject(t, map[string]string{"go.mod": ""})
	equal(t, p.SetUp(), false)
	written, err := p.Init([]protocol.Provider{protocol.Claude, protocol.Codex})
	must(t, err)
	equal(t, p.SetUp(), true)
	var all strings.Builder
	for _, name := range written {
		all.WriteString("-- " + name + " --\n" + contents(t, p.Root+"/"+name))
	}
	if *update {
		save(t, "testdata/init.golden", all.String())
	}
	equal(t, all.String(), contents(t, "testdata/init.golden"))
}

func TestInitNeedsOneProviderAndOverwritesNothing(t *testing.T) {
	p := newProject(t, map[string]string{".autodev/goal.md": "Mine"})
	_, err := p.Init([]protocol.Provider{protocol.Command})
	equal(t, errors.Is(err, ErrNoProvider), true)
	team := initTeam(t, p, protocol.Codex)
	equal(t, team.Goal, "Mine")
	equal(t, team.Participants[1].Provider, protocol.Codex)

	p = newProject(t, map[string]string{".autodev/participants/solo.md": onClaude})
	equal(t, len(initTeam(t, p).Participants), 1)
}

func TestInitWritesTheChecksThatWereGuessed(t *testing.T) {
	for want, files := range []map[string]string{
		{},
		{"Makefile": "test:\n\t./try.sh\n"},
		{"go.mod": "", "a_test.go": "", "my lib/go.mod": "", "my lib/a_test.go": "", "package.json": `{"scripts": {"test": "node --test"}}`},
	} {
		p := newProject(t, files)
		checks := initTeam(t, p, protocol.Claude).Config.Checks
		equal(t, len(checks), want)
		for i, guessed := range detect.TestChecks(p.Root) {
			equal(t, checks[i], guessed)
		}
	}
}
