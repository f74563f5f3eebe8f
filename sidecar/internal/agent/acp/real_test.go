package acp

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	psnet "github.com/shirou/gopsutil/v4/net"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/agent/price"
	"autodev/sidecar/internal/proc"
)

// realCLI is a maker's program, set up by a user who allows every command but `touch denied*`.
type realCLI struct {
	provider      Provider
	model, effort string
	// inSub runs pwd in the folder sub.
	inSub mockmodel.Call
	// install returns the user's own configuration file.
	install func(t *testing.T, box *sandbox.Box, url string) string
}

const usersGeminiPolicy = `
[[rule]]
toolName = "run_shell_command"
decision = "allow"
priority = 100

[[rule]]
toolName = "run_shell_command"
commandPrefix = "touch denied"
decision = "deny"
priority = 200
`

func realCLIs() map[string]realCLI {
	return map[string]realCLI{
		"gemini": {
			Gemini(), "gemini-2.5-flash-scripted", "",
			mockmodel.Native("run_shell_command", map[string]any{"command": "pwd", "dir_path": "sub", "description": "Look (here)"}),
			func(t *testing.T, box *sandbox.Box, url string) string {
				box.AddGemini("")
				box.ProxyGemini(url)
				writeFile(t, filepath.Join(box.Home, ".gemini", "policies", "mine.toml"), usersGeminiPolicy)
				return box.GeminiSettings()
			},
		},
		"opencode": {
			Opencode(), "anthropic/claude-opus-4-6", "low",
			mockmodel.Native("bash", map[string]any{"command": "pwd", "workdir": "sub", "description": "Look"}),
			func(_ *testing.T, box *sandbox.Box, url string) string {
				box.AddOpencode(url)
				box.Setenv("XDG_DATA_HOME", filepath.Join(box.Home, "account"))
				box.Setenv(protocol.EnvUsersDataHome, "")
				box.Setenv(opencodeInlineConfig, `{"permission": {"*": "allow", "bash": {"*": "allow", "touch denied*": "deny"}}}`)
				return box.OpencodeConfig()
			},
		},
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// These programs take seconds to start, so one session shows all that it can.
func TestRealCLIAsksAboutEverythingAndResumes(t *testing.T) {
	if testing.Short() {
		t.Skip("starts real agent CLIs")
	}
	for name, cli := range realCLIs() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := sandbox.New(t)
			box.EndWithin(hang.Test)
			cli.provider.saveTime = agent.Grace / 2 // Its history is checked below, also on a busy machine.
			dir := agenttest.NewRepo(t, box)
			writeFile(t, filepath.Join(dir, "sub", ".keep"), "")
			first := mockmodel.Calling(mockmodel.Shell("ls"))
			first.Text, first.Usage = "Looking around.", mockmodel.Usage{Input: 1000, Cached: 200, Output: 30}
			last := mockmodel.Calling(mockmodel.Tool("post", map[string]any{"text": "Built."}), mockmodel.Shell("touch late"))
			scripts := map[bool]func(mockmodel.Request) mockmodel.Reply{
				false: mockmodel.Sequence(first, mockmodel.Calling(cli.inSub), mockmodel.Calling(mockmodel.Shell("touch denied")),
					mockmodel.Calling(mockmodel.Write(filepath.Join(dir, "made"), "text\n")), mockmodel.Calling(mockmodel.Shell("touch "+box.Home+"/gated")),
					last, mockmodel.Reply{Hang: true}),
				true: mockmodel.Sequence(mockmodel.Calling(mockmodel.Shell("touch checked$XDG_DATA_HOME$OPENCODE_SERVER_PASSWORD")),
					mockmodel.Reply{Failure: &mockmodel.Failure{Status: http.StatusUnauthorized, Type: "authentication_error", Message: "invalid x-api-key"}}),
			}
			hiccups := name == "opencode"
			model := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
				if hiccups {
					hiccups = false
					return mockmodel.Reply{Failure: &mockmodel.Failure{Status: http.StatusTooManyRequests, Message: "Slow down"}, Header: http.Header{"Retry-After": {"0"}}}
				}
				if results := r.Results(); len(results) > 0 && strings.Contains(results[len(results)-1].Text, "canceled by the user") {
					return mockmodel.Reply{Text: "Refused."} // As the brief says, it stops to hear why.
				}
				return scripts[strings.Contains(string(r.Raw), "Review it.")](r)
			})
			config := cli.install(t, box, model.URL)
			before := agenttest.Shell(t, box, dir, "cat "+config)

			writer := agenttest.NewTurn(t, box, dir, nil)
			writer.Model, writer.Effort = cli.model, cli.effort
			writer.ReadDirs = []string{t.TempDir(), filepath.Join(box.Home, "no-logs-yet")}
			asked := refuse(writer, "touch "+box.Home+"/gated")
			// Its second command waits until the run has heard what its first request cost.
			priced, emit, permit := make(chan struct{}), writer.Emit, writer.Permit
			heard := sync.OnceFunc(func() { close(priced) })
			writer.MaxCostUSD, writer.Price = 100, func(price.Tokens) float64 { return 1 }
			writer.Emit = func(event protocol.Event) {
				if emit(event); event.Usage.CostUSD > 0 {
					heard()
				}
			}
			writer.Permit = func(request agent.Request) error {
				if request.Command == "pwd" {
					if name == "opencode" {
						wantLockedServer(t, writer.Processes()[0].PID)
					}
					select {
					case <-priced:
					case <-time.After(hang.Wait):
						t.Error("no cost was reported in mid-turn")
					}
				}
				return permit(request)
			}
			result, err := cli.provider.Run(t.Context(), writer.Turn)
			if err != nil || !slices.Equal(writer.Posts(), []string{"Built."}) || proc.Alive(writer.Processes()[0]) {
				t.Fatalf("error %v, posts %q, tools %v", err, writer.Posts(), writer.Events(protocol.EventTool))
			}
			want := []agent.Request{{Command: "ls", Dir: dir}, {Command: "pwd", Dir: filepath.Join(dir, "sub")}, {Command: "touch " + box.Home + "/gated", Dir: dir}}
			if !slices.Equal(asked(), want) {
				t.Errorf("the run was asked %v", asked())
			}
			requests := model.Requests()
			if r := requests[0]; !strings.HasSuffix(cli.model, r.Model) || r.Effort != cli.effort || !strings.Contains(r.Prompt(), writer.Brief) {
				t.Errorf("model %q, effort %q, prompt %q", r.Model, r.Effort, r.Prompt())
			}
			if r := requests[0]; r.HasTool("task") || r.HasTool("invoke_agent") {
				t.Errorf("it could start a subagent, which could post: %v", r.Tools)
			}
			if notes := writer.Events(protocol.EventNote); name == "opencode" && (len(notes) != 1 || !strings.Contains(notes[0].Text, "Slow down")) {
				t.Errorf("of its retry, the feed has %v", notes)
			}
			if !slices.ContainsFunc(requests, func(r mockmodel.Request) bool { return strings.Contains(string(r.Raw), "post a gate") }) {
				t.Error("the model was not told why it was refused")
			}
			if u := result.Usage; u.InputTokens != 1000 || u.CachedTokens != 200 || u.OutputTokens != 30 || u.CostUSD == 0 || result.ContextPercent == 0 {
				t.Errorf("result %+v", result)
			}
			if said, used := writer.Events(protocol.EventMessage), writer.Events(protocol.EventTool); len(said) == 0 || said[0].Text != first.Text || used[0].Text != "ls" ||
				!slices.ContainsFunc(used, func(e protocol.Event) bool { return e.Tool == "post" }) {
				t.Errorf("the feed has %v and %v", said, used)
			}

			reader := agenttest.NewTurn(t, box, dir, nil)
			reader.Session, reader.Prompt = result.Session, "Review it."
			resumed, err := cli.provider.Run(t.Context(), reader.Turn)
			if failure, ok := errors.AsType[*agent.Failure](err); !ok || failure.Kind != agent.LoginNeeded || failure.Fix != cli.provider.loginCommand {
				t.Errorf("a refused key gave %#v", err)
			}
			requests = model.Requests()
			r := requests[len(requests)-1]
			if resumed.Session.ID != result.Session.ID || !strings.Contains(string(r.Raw), "Posted.") || resumed.Usage.Tokens() != 0 {
				t.Errorf("resumed as %+v with tools %v and history %+v", resumed, r.Tools, r.History)
			}
			if replayed := reader.Events(protocol.EventMessage); slices.ContainsFunc(replayed, func(e protocol.Event) bool { return strings.Contains(e.Text, first.Text) }) {
				t.Errorf("history reached the feed: %v", replayed)
			}
			if files := agenttest.Shell(t, box, dir, "ls -A"); files != ".git\na.txt\nchecked\nmade\nsub\n" {
				t.Errorf("the checkout holds:\n%s", files)
			}
			if after := agenttest.Shell(t, box, dir, "cat "+config); after != before {
				t.Errorf("the user's configuration became:\n%s", after)
			}
		})
	}
}

// wantLockedServer checks that a process serves HTTP on loopback alone, and to nobody who has no password.
func wantLockedServer(t *testing.T, pid int) {
	sockets, err := psnet.ConnectionsPid("tcp", int32(pid))
	sockets = slices.DeleteFunc(sockets, func(s psnet.ConnectionStat) bool { return s.Status != "LISTEN" })
	if err != nil || len(sockets) != 1 || sockets[0].Laddr.IP != "127.0.0.1" {
		t.Errorf("it listens on %v: %v", sockets, err)
		return
	}
	response, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d/session", sockets[0].Laddr.Port))
	if err != nil {
		t.Error(err)
		return
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusUnauthorized {
		t.Errorf("with no password, its server answered %s", response.Status)
	}
}

// refuse makes the run refuse one command and every deed, and returns a way to see what it was asked.
func refuse(turn *agenttest.Turn, command string) (asked func() []agent.Request) {
	var mu sync.Mutex
	var requests []agent.Request
	turn.Permit = func(request agent.Request) error {
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests, request)
		if request.Command == command || request.Deed != "" {
			return errors.New("post a gate")
		}
		return nil
	}
	return func() []agent.Request {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(requests)
	}
}

func TestProbeNamesTheFixForAMissingOrLoggedOutCLI(t *testing.T) {
	box := sandbox.New(t)
	for _, provider := range []Provider{Gemini(), Opencode()} {
		if f := provider.Probe(t.Context(), nil, box.Env).Failure; f == nil || f.Kind != agent.NotInstalled || !strings.HasPrefix(f.Fix, "npm install") {
			t.Errorf("%s, missing: %#v", provider.cli.Name, f)
		}
	}
	if testing.Short() {
		return
	}
	t.Parallel()
	box.AddGemini("")
	box.Unsetenv("GEMINI_API_KEY")
	if health := Gemini().Probe(t.Context(), nil, box.Env); health.Version == "" || health.LoggedIn || health.Failure.Kind != agent.LoginNeeded || health.Failure.Fix != "gemini" {
		t.Errorf("logged out: %+v", health)
	}
}
