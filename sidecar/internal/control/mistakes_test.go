package control_test

import (
	"os"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/proc"
)

func TestAMistypedNameIsUnderlinedAndNeverReachesALiveRun(t *testing.T) {
	const builder, config = "participants/builder.md", "config.json"
	settings := func(lines string) string { return "---\nprovider: claude\n" + lines + "\n---\n" }
	for _, c := range []struct {
		file, text, want  string
		isSlip, isInDoubt bool
	}{
		{file: builder, text: settings("account: woork"), want: `builder.md:3: this machine has no account "woork"`},
		{file: builder, text: settings("account: codex"), want: `builder.md:3: builder runs on claude, but`},
		{file: builder, text: settings("command: [./agnet]"), want: `builder.md:3: the program "./agnet" was not found`},
		{file: builder, text: settings("effort: hgih"), want: `builder.md:3: unknown effort "hgih" (did you mean "high"?)`, isSlip: true},
		{file: builder, text: settings("effort: colossal"), want: `builder.md:3: unknown effort "colossal" (use low,`, isInDoubt: true},
		{file: config, text: "{\"pool\": [\"codex\",\n\"sprae\"]}", want: `config.json:2: this machine has no account "sprae"`},
		{file: config, text: "{\"succession\": [\"@claude\",\n\"biulder\"]}", want: `config.json:2: unknown successor "biulder" (did you mean "builder"?)`, isSlip: true},
		{file: config, text: `{"succession": ["Builder", "@sprae"]}`, want: `config.json:1: the successor "@sprae" is no account`, isSlip: true},
		{file: config, text: `{"succession": ["docs"]}`, want: `config.json:1: unknown successor "docs"`, isInDoubt: true},
	} {
		f := newFixture(t)
		f.confirm()
		faults := setup.Faults(f.Run, f.status(), setup.Buffers{c.file: c.text})[c.file]
		if len(faults) != 1 || !strings.Contains(faults[0].Error(), c.want) || faults[0].Doubtful != c.isInDoubt {
			t.Errorf("want %s underlined, got %+v", c.want, faults)
		}
		f.write(c.file, c.text)
		if _, err := setup.Propose(t.Context(), f.Run); (err != nil) != c.isSlip || f.doctor().OK == c.isSlip {
			t.Errorf("%s: a stopped run's proposal got %v", c.want, err)
		}
		if err := f.confirmWhileLive(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %s refused, got %v", c.want, err)
		}
	}
}

func (f *fixture) confirmWhileLive() error {
	self, err := proc.Identify(os.Getpid())
	f.must(err)
	f.store(protocol.Entry{Daemon: &self}, protocol.Entry{Status: &protocol.StatusChange{Status: protocol.Running}})
	files, err := f.Project.Files()
	f.must(err)
	_, err = setup.Confirm(f.t.Context(), f.Run, files.Digest(), nil)
	return err
}

func TestALiveRunRefusesOnlyWhatAnEditWouldBreak(t *testing.T) {
	f := newFixture(t)
	f.write("config.json", `{"succession": ["docs"]}`)
	f.confirm()
	f.health[protocol.Codex] = agent.Health{Failure: &agent.Failure{Kind: agent.LoginNeeded, Message: "logged out"}}
	f.write("participants/builder.md", "---\nprovider: codex\n---\n")
	if err := f.confirmWhileLive(); err == nil || !strings.Contains(err.Error(), "builder cannot take a turn") {
		t.Errorf("got %v", err)
	}
	f.write("participants/builder.md", "---\nprovider: claude\neffort: max\n---\n")
	f.must(f.confirmWhileLive())
}

func TestNothingNeedsTheUserBeforeThereIsARunToShow(t *testing.T) {
	f := newFixture(t)
	f.confirm()
	f.write("goal.md", "Another.\n")
	if status := f.status(); len(status.NeedsYou) != 1 || len(view.Run(status, status.Began.Time).Cards) > 0 {
		t.Errorf("the welcome page has no place for a card: %+v", status.NeedsYou)
	}
}
