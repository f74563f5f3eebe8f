package project

import (
	"errors"
	"flag"
	"os/exec"
	"regexp"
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

func TestInitFindsTheUsualTestCommand(t *testing.T) {
	type tree = map[string]string
	const jest = `{"scripts": {"test": "jest"}}`
	for want, files := range map[string]tree{
		"":                            {"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`, "Makefile": "test := 1\n"},
		"go test ./...":               {"go.mod": "", "package.json": jest},
		"cargo test --workspace":      {"Cargo.toml": ""},
		"npm run test":                {"package.json": utf8BOM + jest},
		"npm run --silent test":       {"package.json": `{"packageManager": "rm -rf@1", "scripts": {"test": "node t.js"}}`},
		"pnpm run test":               {"package.json": jest, "pnpm-lock.yaml": ""},
		"yarn run test":               {"package.json": `{"packageManager": "yarn@4", "scripts": {"test": "vitest"}}`},
		"bun run test":                {"package.json": jest, "bun.lock": ""},
		"mvn -B test":                 {"pom.xml": ""},
		"uv run python -m pytest":     {"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""},
		"poetry run python -m pytest": {"tests/test_a.py": "def test_a(): pass", "poetry.lock": ""},
		"make -s test":                {"Makefile": "all:\ntest: all\n"},

		"uv run python -m unittest discover -s tests":            {"tests/test_a.py": "class A(unittest.TestCase): pass", "uv.lock": ""},
		"gradle cleanTest test --no-build-cache --console=plain": {"build.gradle.kts": ""},
	} {
		p := newProject(t, files)
		checks := append(initTeam(t, p, protocol.Claude).Config.Checks, protocol.Check{})
		equal(t, checks[0].Run, want)
		equal(t, checks[0], detect.TestCheck(p.Root))
	}
}

func TestTheGoCheckPassesOnceAnyPackageRunsATest(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles a module")
	}
	p := newProject(t, map[string]string{"go.mod": "module m\n", "a/a.go": "package a\n", "b/b_test.go": "package b\n"})
	passes := func() bool {
		check := detect.TestCheck(p.Root)
		words := strings.Fields(check.Run)
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		cmd.Dir = p.Root
		output, err := cmd.CombinedOutput()
		must(t, err)
		return regexp.MustCompile(check.Expect).Match(output)
	}
	// Each second run is served from the cache.
	equal(t, []bool{passes(), passes()}, []bool{false, false})
	save(t, p.Root+"/c/c_test.go", "package c\nimport \"testing\"\nfunc TestC(*testing.T) {}\n")
	equal(t, []bool{passes(), passes()}, []bool{true, true})
}
