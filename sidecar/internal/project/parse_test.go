package project

import (
	"fmt"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project/config"
)

func withConfig(config string) Files {
	return Files{ConfigFile: config, "participants/builder.md": onClaude}
}

func TestAConfigThatSetsNothingGivesTheDefaults(t *testing.T) {
	for _, config := range []string{"", "\n", "// nothing", "{}", "{} // end", `{"maxTurns": null}`} {
		team, err := Parse(withConfig(config))
		must(t, err)
		equal(t, team.Config, protocol.DefaultConfig())
	}
}

func TestConfigTakesCommentsTrailingCommasAndAnyCase(t *testing.T) {
	team, err := Parse(withConfig(`{ /* why */ "GateMode": "Auto", "gateAutoDeny": ["rm *",], "maxTurns": 1e3, // more
		"waitBaseSec": 0.05, "checkpoints": false, "auditor": "Builder",
		"checks": [{"name": "👩‍💻", "run": "go test", "expect": "\\d+", "quiet": true, "timeoutMin": 0.5,},],}`))
	must(t, err)
	want := protocol.DefaultConfig()
	want.GateMode, want.GateAutoDeny, want.MaxTurns = protocol.GateModeAuto, []string{"rm *"}, 1000
	want.WaitBaseSec, want.Checkpoints, want.Auditor = 0.05, false, "builder"
	want.Checks = []protocol.Check{{Name: "👩‍💻", Run: "go test", Expect: `\d+`, Quiet: true, TimeoutMin: 0.5}}
	equal(t, team.Config, want)
}

func TestAConfigFaultNamesItsLineAndFix(t *testing.T) {
	for line, want := range map[string]string{
		`"maxTruns": 1`:                      `unknown key "maxTruns" (did you mean "maxTurns"?)`,
		`"colour": 1`:                        `unknown key "colour" (use checks, auditor,`,
		`"maxTurns": "5"`:                    `"maxTurns" must be a whole number, not "5"`,
		`"maxTurns": 1.5`:                    `must be a whole number, not 1.5`,
		`"maxTurns": []`:                     `must be a whole number, not a list`,
		`"maxTurns": 0`:                      `must be at least 1, not 0`,
		`"waitMaxSec": 1e999`:                `must be at most 31536000`,
		`"maxTurns": 1, "MaxTurns": 2`:       `"maxTurns" is set twice`,
		`"checkpoints": "no"`:                `must be true or false, not "no"`,
		`"gateMode": "gate"`:                 `(did you mean "gated"?)`,
		`"gateMode": {}`:                     `must be text in double quotes, not an object`,
		`"gateAutoDeny": "rm"`:               `must be a list in [ ], not "rm"`,
		`"gateAutoDeny": [" "]`:              `has a blank value`,
		`"auditor": "biulder"`:               `unknown auditor "biulder" (did you mean "builder"?)`,
		`"checks": ["go test"]`:              `each item of "checks" must be an object`,
		`"checks": [{"name": "t"}]`:          `needs a "run"`,
		`"checks": [{"name": "\u001b[2J"}]`:  `one line of printable text`,
		`"checks": [{"expect": "("}]`:        `"expect" is not a regular expression (missing closing )`,
		`"checks": [{"expect": "\bok"}]`:     `write a word boundary as \\b`,
		`"checks": [{"expect": "\d+"}]`:      `a backslash in it is written \\`,
		`"maxTurns": 1 "checkpoints": false`: `is a comma missing`,
		`“maxTurns”: 1`:                      `straight double quotes`,
		`maxTurns: 1`:                        `straight double quotes`,
		"```":                                `Markdown fence`,
		`# note`:                             `comments start with //`,

		`"checks": [{"name": "t", "run": "a"}, {"name": "T", "run": "b"}]`: `two checks are named "T"`,
	} {
		_, err := Parse(withConfig("{\n" + line + "\n}"))
		failsWith(t, err, ".autodev/config.json:2: ")
		failsWith(t, err, want)
	}
	_, err := Parse(withConfig("{\n"))
	failsWith(t, err, "config.json:1: not valid JSON")
}

func TestParticipantsAreReadAsPeopleTypeThem(t *testing.T) {
	team, err := Parse(Files{
		GoalFile:                     "\n Fix it.\n",
		"participants/Zoe\u0308.MD":  "\n--- \nProvider: Claude # best\nModel: 4.10\nEffort: High\nWrites: No\n---\n\nReview.\n---\nMore.\n",
		"participants/agent.md":      "---\nprovider: command\nmodel:\ncommand: [./my agent, --n, 010, '', \"a\\\"b\"]\n---",
		"participants/agent-2.md":    "---\nprovider: 'codex'\ncommand: ./codex\n---\n",
		"participants/block_list.md": "---\nprovider: command\ncommand:\n  - sh\n  - -c\n  - |\n    echo\n---\n",
	})
	must(t, err)
	equal(t, team.Goal, "Fix it.")
	equal(t, team.Participants, []protocol.Participant{
		{Name: "agent", Provider: protocol.Command, Writes: true, Command: []string{"./my agent", "--n", "010", "", `a"b`}},
		{Name: "agent-2", Provider: protocol.Codex, Writes: true, Command: []string{"./codex"}},
		{Name: "block_list", Provider: protocol.Command, Writes: true, Command: []string{"sh", "-c", "echo\n"}},
		{Name: "zoë", Provider: protocol.Claude, Model: "4.10", Effort: "high", Role: "Review.\n---\nMore."},
	})
}

func TestAParticipantFaultNamesItsLineAndFix(t *testing.T) {
	for settings, want := range map[string]string{
		"provider: claud":                      `:2: unknown provider "claud" (did you mean "claude"?)`,
		"provider: claude\nwrite: false":       `:3: unknown key "write" (did you mean "writes"?)`,
		"provider: claude\nwrites: maybe":      `:3: "writes" must be true or false`,
		"provider: claude\nlead: maybe":        `:3: "lead" must be true or false`,
		"provider: claude\nbrowser: maybe":     `:3: "browser" must be true or false`,
		"provider: claude\nwrites:":            `:3: "writes" must be true or false`,
		"provider: claude\nProvider: codex":    `:3: "provider" is set twice`,
		"provider: claude\nmodel: [a]":         `:3: "model" must be one value`,
		"provider: claude\nmodel: --flag":      `:3: "model" cannot start with a dash`,
		"provider: claude\nmodel: 'a":          `:3: not valid YAML`,
		"provider: command\ncommand: ./a --go": `:3: "command" must list the program`,
		"provider:claude":                      `:2: each setting is a line`,
		"provider: command":                    `:1: the provider "command" needs a program`,
		"# nothing":                            `:1: there is no provider`,
	} {
		_, err := Parse(Files{"participants/reviewer.md": "---\n" + settings + "\n---\n"})
		failsWith(t, err, ".autodev/participants/reviewer.md"+want)
	}
}

func TestEveryProblemIsReportedOnOnePrintableLine(t *testing.T) {
	_, err := Parse(Files{
		ConfigFile: `{/*é*/"x": 1}`, "participants/User.md": onClaude, "participants/a\x1b[2J\n.md": onClaude,
		"participants/B.md": onClaude, "participants/b.md": onClaude, "participants/c.md": "Only a role.",
	})
	for _, want := range []string{`"user" is reserved`, "a�[2J�.md: a name is", `is also named "b"`, "c.md:1: the file must start"} {
		failsWith(t, err, want)
	}
	problems := config.Problems(fmt.Errorf("load: %w", err))
	equal(t, len(problems), 5)
	equal(t, strings.Count(err.Error(), "\n"), 4)
	equal(t, problems[4].Column, 7)

	_, err = Parse(Files{})
	failsWith(t, err, "run `autodev init`")
}

func TestUnclosedSettingsAreNamedAsSuch(t *testing.T) {
	_, err := Parse(Files{"participants/reviewer.md": "---\nprovider: claude\nYou review.\n"})
	failsWith(t, err, ".autodev/participants/reviewer.md:1: the settings are not closed")
}

func FuzzParseFailsOnlyWithProblems(f *testing.F) {
	f.Add(`{"checks": [{"name": "t", "run": "x"}], /**/ "maxTurns": 3}`, "provider: command\ncommand: [a, 'b']\n? x\n: &y !z w")
	f.Fuzz(func(t *testing.T, source, settings string) {
		_, err := Parse(Files{ConfigFile: source, "participants/a.md": "---\n" + settings + "\n---\n"})
		if err != nil {
			equal(t, len(config.Problems(err)), strings.Count(err.Error(), "\n")+1)
		}
	})
}
