package providers_test

import (
	"errors"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/agent/codex"
	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/capacity"
)

func TestMain(m *testing.M) { agenttest.Main(m) }

// login is a real CLI with a dummy subscription, facing a scripted model.
type login struct {
	t       *testing.T
	box     *sandbox.Box
	model   *mockmodel.Server
	account protocol.Account
	script  func(mockmodel.Request) mockmodel.Reply
}

func newLogin(t *testing.T, provider protocol.Provider) *login {
	t.Helper()
	if testing.Short() {
		t.Skip("runs the real CLIs")
	}
	t.Parallel()
	l := &login{t: t, box: sandbox.New(t), account: protocol.Account{Name: "work1", Provider: provider}}
	l.box.EndWithin(hang.Test)
	l.model = mockmodel.Start(t, func(request mockmodel.Request) mockmodel.Reply { return l.script(request) })
	if provider == protocol.Claude {
		l.box.AddClaude(l.model.URL)
		l.account.Dir = l.box.ClaudeLogin("work1")
	} else {
		l.box.AddCodex(l.model.URL)
		l.account.Dir = l.box.CodexLogin("work1", l.model.URL)
	}
	return l
}

func onBoth(t *testing.T, test func(*testing.T, *login)) {
	t.Parallel()
	for _, provider := range []protocol.Provider{protocol.Claude, protocol.Codex} {
		t.Run(string(provider), func(t *testing.T) {
			test(t, newLogin(t, provider))
		})
	}
}

func (l *login) turn() agent.Turn {
	return agenttest.NewTurn(l.t, l.box, agenttest.NewRepo(l.t, l.box), providers.EndTurnMeta()).Turn
}

func (l *login) run(turn agent.Turn) (agent.Result, error) {
	return providers.On(providers.For(l.account.Provider), l.account).Run(l.t.Context(), turn)
}

func (l *login) fail(script func(mockmodel.Request) mockmodel.Reply, want agent.FailureKind) *agent.Failure {
	l.t.Helper()
	l.script = script
	_, err := l.run(l.turn())
	failure, ok := errors.AsType[*agent.Failure](err)
	if !ok || failure.Kind != want {
		l.t.Fatalf("got %#v, want %s", err, want)
	}
	return failure
}

func TestAWarningInMidTurnReachesTheAgentInThatTurn(t *testing.T) {
	onBoth(t, func(t *testing.T, l *login) {
		const warning = "Reach a safe point now."
		weekEnds := time.Now().Add(72 * time.Hour).Truncate(time.Second)
		l.script = func(request mockmodel.Request) mockmodel.Reply {
			reply := mockmodel.Calling(mockmodel.Shell("true")).Using(92)
			if strings.Contains(string(request.Raw), warning) || len(request.Results()) > 5 {
				reply.Calls = []mockmodel.Call{mockmodel.Tool("post", map[string]string{"text": "Done."})}
			}
			reply.Limits.Weekly = mockmodel.Window{UsedPercent: 40, ResetsAt: weekEnds}
			reply.Usage = mockmodel.Usage{Input: 30_000, Cached: 20_000}
			return reply
		}
		machine := capacity.Machine{Home: t.TempDir()}
		interjections := make(chan agent.Interjection, 1)
		var filled float64
		turn := l.turn()
		turn.Interjections, turn.ContextFilled = interjections, func(percent float64) { filled = percent }
		turn.Measured = func(reading protocol.Reading) {
			if machine.Cached(l.account, capacity.Policy{}).Level == protocol.LevelUnknown {
				interjections <- agent.Interjection{Text: warning}
			}
			if err := machine.Record(l.account, reading); err != nil {
				t.Error(err)
			}
		}
		result, err := l.run(turn)
		if err != nil {
			t.Fatal(err)
		}
		requests := l.model.Requests()
		if last := requests[len(requests)-1]; last.Account != "work1" || !strings.Contains(string(last.Raw), warning) {
			t.Errorf("no warning in %d requests as %q", len(requests), last.Account)
		}
		got := machine.Cached(l.account, capacity.Policy{})
		week := protocol.Window{ID: "7d", UsedPercent: 40, ResetsAt: protocol.At(weekEnds), Weekly: true}
		if got.Line != "capacity=critical 8% @work1" || len(got.Windows) != 2 || got.Windows[1] != week {
			t.Errorf("got %+v", got)
		}
		// 50,000 tokens, in a window of 200,000 to a million.
		if filled < 5 || filled > 25 || result.ContextPercent != filled {
			t.Errorf("the context was %v%% full, and %v%% at the end", filled, result.ContextPercent)
		}
	})
}

func TestAUsageLimitCarriesItsResetInAnyTimeZone(t *testing.T) {
	onBoth(t, func(t *testing.T, l *login) {
		l.box.Setenv("TZ", "Asia/Kathmandu")
		reset := time.Now().Add(26 * time.Hour).Truncate(time.Second)
		failure := l.fail(func(r mockmodel.Request) mockmodel.Reply { return mockmodel.UsageLimit(r, reset) }, agent.UsageLimit)
		if !failure.ResetsAt.Equal(reset) || failure.OfModel {
			t.Errorf("got %+v, want %v", failure, reset)
		}
	})
}

func TestOneModelsLimitLeavesRoomForTheOthers(t *testing.T) {
	onBoth(t, func(t *testing.T, l *login) {
		reset := time.Now().Add(72 * time.Hour).Truncate(time.Second)
		l.script = func(r mockmodel.Request) mockmodel.Reply { return mockmodel.ModelLimit(r, reset) }
		machine, turn := capacity.Machine{Home: t.TempDir()}, l.turn()
		turn.Measured = func(reading protocol.Reading) {
			if err := machine.Record(l.account, reading); err != nil {
				t.Error(err)
			}
		}
		_, err := l.run(turn)
		if failure, ok := errors.AsType[*agent.Failure](err); !ok || !failure.OfModel || !failure.ResetsAt.Equal(reset) {
			t.Errorf("got %#v", err)
		}
		spent := map[protocol.Provider]string{protocol.Claude: "claude-fable-5", protocol.Codex: l.model.Requests()[0].Model}[l.account.Provider]
		if own, other := machine.Cached(l.account, capacity.Policy{Model: spent}), machine.Cached(l.account, capacity.Policy{Model: "other"}); own.Bar == "" || other.Bar != "" {
			t.Errorf("got %+v for %s, and %+v for another", own, spent, other)
		}
	})
}

func TestCodexsOwnWordsGiveTheResetWhenNoWindowDoes(t *testing.T) {
	l := newLogin(t, protocol.Codex)
	l.box.Setenv("TZ", "Asia/Kathmandu")
	reset := time.Now().Add(26 * time.Hour)
	failure := l.fail(func(r mockmodel.Request) mockmodel.Reply {
		return mockmodel.Reply{Failure: mockmodel.UsageLimit(r, reset).Failure}
	}, agent.UsageLimit)
	if want := reset.Truncate(time.Minute).Add(time.Minute); !failure.ResetsAt.Equal(want) {
		t.Errorf("got %v from %q, want %v", failure.ResetsAt, failure.Message, want)
	}
}

func TestEachScriptedFailureIsToldApart(t *testing.T) {
	onBoth(t, func(t *testing.T, l *login) {
		_ = l.fail(mockmodel.Overloaded, agent.Outage)
		_ = l.fail(mockmodel.ContextOverflow, agent.ContextOverflow)
		_ = l.fail(mockmodel.PaymentNeeded, agent.LoginNeeded)
		if fix := l.fail(mockmodel.LoginExpired, agent.LoginNeeded).Fix; !strings.Contains(fix, "='"+l.account.Dir+"' ") {
			t.Errorf("the fix %q does not name the profile", fix)
		}
	})
}

func TestAnAccountNamesItsFolderOnlyAsFarAsItMust(t *testing.T) {
	const env = "HOME=/home/me XDG_DATA_HOME=/data"
	for _, test := range []struct {
		provider             protocol.Provider
		dir, given, variable string
		want                 string
	}{
		{protocol.Claude, "/home/me/work", "", "CLAUDE_CONFIG_DIR", "/home/me/work"},
		{protocol.Claude, "/home/me/.claude", "", "CLAUDE_CONFIG_DIR", "unset"},
		{protocol.Claude, "/home/me/.claude", "CLAUDE_CONFIG_DIR=/home/me/work", "CLAUDE_CONFIG_DIR", "unset"},
		{protocol.Claude, "/home/me/.claude", "CLAUDE_CONFIG_DIR=/home/me/.claude/", "CLAUDE_CONFIG_DIR", "/home/me/.claude/"},
		{protocol.Opencode, "/home/me/work", "", protocol.EnvUsersDataHome, "/data"},
	} {
		turn := agenttest.NewTurn(t, sandbox.New(t), t.TempDir(), nil)
		turn.Env, turn.Program = strings.Fields(env+" "+test.given), []string{"/bin/sh", "-c", "echo ${" + test.variable + "-unset}"}
		_, err := providers.On(providers.For(protocol.Command), protocol.Account{Provider: test.provider, Dir: test.dir}).Run(t.Context(), turn.Turn)
		if said := turn.Events(protocol.EventMessage); err != nil || len(said) != 1 || said[0].Text != test.want {
			t.Errorf("%+v: got %v, %v", test, said, err)
		}
	}
}

func TestClaudeReportsPaidOverage(t *testing.T) {
	l := newLogin(t, protocol.Claude)
	reply := mockmodel.Reply{Text: "Paid for."}.Using(100)
	reply.Limits.Overage = true
	l.script = mockmodel.Sequence(reply)
	var got protocol.Reading
	turn := l.turn()
	turn.Measured = func(reading protocol.Reading) { got = reading }
	if _, err := l.run(turn); err != nil || !got.Overage {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestChecksCallNoModelAndShareOneReading(t *testing.T) {
	onBoth(t, func(t *testing.T, l *login) {
		l.model.SetLimits("work1", mockmodel.Reply{}.Using(36).Limits)
		want, readings := "capacity=ok 64% @work1", 1
		if l.account.Provider == protocol.Claude {
			// Claude Code asks only its maker for a login's limits, so a key is all that can be tried here.
			l.box.Setenv("ANTHROPIC_API_KEY", "dummy")
			l.account.Dir, want, readings = "", "capacity=unknown @work1", 0
		}
		machine := capacity.Machine{Home: t.TempDir(), Read: providers.Reader(protocol.Team{}, l.box.Env)}
		for _, got := range machine.Survey(t.Context(), capacity.Pool{l.account, l.account, l.account}, capacity.Policy{}) {
			if got.Line != want || got.Reason != "" && got.Reason != "no reading yet" {
				t.Errorf("got %+v", got)
			}
		}
		if calls := len(l.model.Requests()); calls != 0 || l.model.Readings() != readings {
			t.Errorf("got %d model calls and %d readings", calls, l.model.Readings())
		}
	})
}

func TestAReadingFindsAProgramWithARelativePath(t *testing.T) {
	env := sandbox.New(t).Env
	t.Chdir(t.TempDir())
	const scripted = `#!/bin/sh
read -r _; echo '{"type":"control_response","response":{"response":{"rate_limits":{"five_hour":{"utilization":36}}}}}'`
	if err := os.WriteFile("agent", []byte(scripted), 0o700); err != nil {
		t.Fatal(err)
	}
	team := protocol.Team{Participants: []protocol.Participant{{Provider: protocol.Claude, Command: []string{"./agent"}}}}
	reading, err := providers.Reader(team, env)(t.Context(), protocol.Account{Name: "spare", Provider: protocol.Claude})
	if err != nil || len(reading.Windows) != 1 {
		t.Errorf("got %+v, %v", reading, err)
	}
}

func TestASubscriptionWithNoNetworkIsAnOutage(t *testing.T) {
	l := newLogin(t, protocol.Codex)
	dead := httptest.NewServer(nil)
	dead.Close()
	l.account.Dir = l.box.CodexLogin("offline", dead.URL)
	_, err := providers.On(codex.Provider{RetryLimit: time.Millisecond}, l.account).Run(t.Context(), l.turn())
	if failure, ok := errors.AsType[*agent.Failure](err); !ok || failure.Kind != agent.Outage {
		t.Errorf("got %#v", err)
	}
}
