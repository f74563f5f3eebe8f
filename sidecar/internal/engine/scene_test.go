package engine_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

func TestMain(m *testing.M) { sandbox.InProcess(m) }

// scene is a real engine on a real repository, with scripted agents in this process.
type scene struct {
	testing.TB
	runs.Run
	box    *sandbox.Box
	files  project.Files
	script []cue
	// examiner works beside the script. A scene has none unless examinedBy is called.
	examiner func(*actor)
	// started is called when the engine has its baseline.
	started func()
	// launched is called as each agent starts.
	launched func()
	// listens has the providers take messages in mid-turn.
	listens bool
	reader  func(protocol.Team, []string) capacity.Reader
	// run is engine.Run, unless the test has a driver of its own.
	run func(context.Context, *ledger.Ledger, engine.Options) error
}

// cue is one scripted turn, and who is expected to take it.
type cue struct {
	name string
	act  func(*actor)
}

func newScene(t testing.TB, config string) *scene {
	box := sandbox.New(t)
	p, err := project.Find(agenttest.NewRepo(t, box), t.TempDir())
	s := &scene{TB: t, Run: runs.Current(p), box: box, run: engine.Run, started: func() {}, launched: func() {}, files: project.Files{
		"goal.md":                  "Make a.txt say two.",
		"config.json":              unexamined(cmp.Or(config, "{}")),
		"participants/builder.md":  "---\nprovider: claude\n---\nYou build.",
		"participants/reviewer.md": "---\nprovider: codex\nwrites: false\n---\nYou review.",
	}}
	s.must(err)
	s.must(s.Confirm(s.files))
	return s
}

const noExaminer = `"examiner": false,`

// unexamined keeps an examiner, which works beside the script, out of a config.
func unexamined(config string) string { return strings.Replace(config, "{", "{"+noExaminer, 1) }

// examinedBy makes the team a builder and an examiner.
func (s *scene) examinedBy(examiner func(*actor)) {
	delete(s.files, "participants/reviewer.md")
	s.examiner = examiner
	s.files["config.json"] = strings.Replace(s.files["config.json"], noExaminer, "", 1)
	s.must(s.Confirm(s.files))
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) sh(command string) string {
	s.Helper()
	return strings.TrimSpace(agenttest.Shell(s.TB, s.box, s.Project.Root, command))
}

// try runs the engine until it stops.
func (s *scene) try(script ...cue) (*rules.State, error) {
	s.Helper()
	s.script = script
	l, err := ledger.Open(s.Run)
	s.must(err)
	ctx, cancel := context.WithTimeout(s.Context(), hang.Test)
	defer cancel()
	err = s.run(ctx, l, engine.Options{
		Run: s.Run, Bin: "autodev", Env: s.box.Env, Started: s.started, Reader: s.reader,
		Providers: func(provider protocol.Provider) agent.Provider { return scripted{s, provider} },
	})
	return l.State, errors.Join(err, ctx.Err(), l.Close())
}

// play runs the engine through the whole script, to the given status.
func (s *scene) play(want protocol.Status, script ...cue) *rules.State {
	s.Helper()
	state, err := s.try(script...)
	s.must(err)
	if state.Status != want || len(s.script) > 0 {
		s.Fatalf("the run is %s (%s) with %d cues left, want %s", state.Status, state.Reason, len(s.script), want)
	}
	return state
}

func (s *scene) request(request protocol.Request) protocol.Request {
	request, err := s.Inbox().Put(request)
	s.must(err)
	return request
}

func (s *scene) send(text string) {
	s.request(protocol.Request{Kind: protocol.RequestMessage, Text: text})
}

func (s *scene) thread() []protocol.Post {
	posts, err := ledger.Posts(s.Run, 0, 1000)
	s.must(err)
	return posts
}

func (s *scene) read(path string) string {
	data, err := os.ReadFile(path)
	s.must(err)
	return string(data)
}

func (s *scene) has(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (s *scene) lacks(text, part string) {
	s.Helper()
	if strings.Contains(text, part) {
		s.Errorf("%q should not be in:\n%s", part, text)
	}
}

type scripted struct {
	*scene
	provider protocol.Provider
}

func (s scripted) Listens() bool { return s.listens }

func (scripted) Probe(context.Context, []string, []string) agent.Health { return agent.Health{} }

func (s scripted) Run(ctx context.Context, turn agent.Turn) (agent.Result, error) {
	s.launched()
	a := &actor{scene: s.scene, Turn: turn, ctx: ctx, provider: s.provider}
	name := a.getenv(protocol.EnvParticipant)
	if name == protocol.Examiner && s.examiner != nil {
		s.examiner(a)
		return a.result, errors.Join(a.failure, ctx.Err())
	}
	if len(s.script) == 0 || s.script[0].name != name {
		return agent.Result{}, errors.New("the script has no turn here for " + name)
	}
	act := s.script[0].act
	s.script = s.script[1:]
	turn.Started(protocol.Process{})
	act(a)
	return a.result, errors.Join(a.failure, ctx.Err())
}

// actor is a scripted agent in its turn.
type actor struct {
	*scene
	agent.Turn
	ctx      context.Context
	provider protocol.Provider
	result   agent.Result
	failure  error
}

type args = map[string]any

func (a *actor) getenv(name string) string {
	for _, entry := range a.Env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (a *actor) call(tool string, arguments args) (string, error) {
	data, err := json.Marshal(arguments)
	a.must(err)
	return tools.Call(a.Context(), a.getenv(protocol.EnvSocket), a.getenv(protocol.EnvToken), tool, data)
}

func (a *actor) use(tool string, arguments args) string {
	a.Helper()
	reply, err := a.call(tool, arguments)
	a.must(err)
	return reply
}

func (a *actor) refused(tool string, arguments args, reason string) {
	a.Helper()
	if _, err := a.call(tool, arguments); err == nil || !strings.Contains(err.Error(), reason) {
		a.Errorf("%s gave %v, want a refusal with %q", tool, err, reason)
	}
}

func (a *actor) post(kind, handoff string) string {
	a.Helper()
	return a.use("post", args{"kind": kind, "text": "a scripted " + kind, "handoff": handoff})
}

func (s *scene) write(path, content string) {
	s.must(os.WriteFile(filepath.Join(s.Project.Root, path), []byte(content), 0o644))
}

func builder(act func(*actor)) cue  { return cue{"builder", act} }
func reviewer(act func(*actor)) cue { return cue{"reviewer", act} }
func audit(act func(*actor)) cue    { return cue{"audit", act} }

func posts(kind, handoff string) func(*actor) { return func(a *actor) { a.post(kind, handoff) } }

func asks(a *actor)    { a.post("say", "user") }
func isSilent(*actor)  {}
func accepts(a *actor) { a.use("verdict", args{"accept": true, "text": "It is all there."}) }
