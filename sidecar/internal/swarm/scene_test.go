package swarm_test

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm"
	"autodev/sidecar/internal/swarm/acts"
)

func TestMain(m *testing.M) { sandbox.InProcess(m) }

// scene is a swarm in this process, and the scripted provider of all its agents.
type scene struct {
	testing.TB
	run    runs.Run
	box    *sandbox.Box
	files  project.Files
	script func(*actor)
}

func newScene(t *testing.T, more project.Files) *scene {
	s := &scene{TB: t, box: sandbox.New(t)}
	var err error
	if s.run.Project, err = project.Find(agenttest.NewRepo(t, s.box), t.TempDir()); err != nil {
		t.Fatal(err)
	}
	s.run = runs.Current(s.run.Project)
	s.files = project.Files{"goal.md": "Follow the script.", "participants/planner.md": "---\nprovider: claude\nlead: true\n---\nYou lead."}
	maps.Copy(s.files, more)
	if config := cmp.Or(s.files["config.json"], "{}"); !strings.Contains(config, "examiner") {
		s.files["config.json"] = strings.Replace(config, "{", `{"examiner": false,`, 1)
	}
	s.check(s.run.Confirm(s.files))
	return s
}

func (s *scene) check(err error) {
	if s.Helper(); err != nil {
		s.Error(err)
	}
}

// play runs the swarm until it stops.
func (s *scene) play(script func(*actor)) *rules.State {
	s.script = script
	l, err := ledger.Open(s.run)
	if err != nil {
		s.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(s.Context(), hang.Test)
	defer cancel()
	err = swarm.Run(ctx, l, engine.Options{
		Run: s.run, Bin: "autodev", Env: s.box.Env, Started: func() {},
		Providers: func(protocol.Provider) agent.Provider { return s },
	})
	s.check(errors.Join(err, l.Close()))
	return l.State
}

func (s *scene) log() *acts.Log {
	state, err := ledger.Read(s.run)
	s.check(err)
	log, err := acts.Open(s.Context(), place.Own(s.run, state.Begin.Run).Acts())
	s.check(err)
	return log
}

func (*scene) Probe(context.Context, []string, []string) agent.Health { return agent.Health{} }

func (s *scene) Run(ctx context.Context, turn agent.Turn) (agent.Result, error) {
	a := &actor{scene: s, Turn: turn, ctx: ctx, env: map[string]string{}}
	for _, entry := range turn.Env {
		name, value, _ := strings.Cut(entry, "=")
		a.env[name] = value
	}
	a.result.Session.ID = "scripted"
	s.script(a)
	return a.result, ctx.Err()
}

// actor is one turn.
type actor struct {
	agent.Turn
	scene  *scene
	ctx    context.Context
	env    map[string]string
	result agent.Result
}

func (a *actor) role() protocol.Role { return protocol.Role(a.env[protocol.EnvRole]) }

func (a *actor) use(tool, args string) {
	_, err := tools.Call(a.ctx, a.env[protocol.EnvSocket], a.env[protocol.EnvToken], tool, []byte(args))
	a.scene.check(err)
}

func (a *actor) post(kind string) { a.use("post", `{"kind":"`+kind+`","text":"Scripted."}`) }

// playsAlong is the turn of an agent that sees the one task "a" through.
func (a *actor) playsAlong() {
	switch {
	case a.role() == protocol.RoleLane:
		agenttest.Shell(a.scene, a.scene.box, a.Dir, "echo a >a.txt")
		a.post("done")
	case a.role() != protocol.RoleLead:
		a.use("verdict", `{"accept":true,"text":"Scripted."}`)
	case strings.Contains(a.Prompt, "Every task has merged"):
		a.post("done")
	default:
		if strings.Contains(a.Prompt, "There is none yet") {
			a.use("plan", `{"tasks":[{"id":"a","brief":"A."}]}`)
		}
		a.post("wait")
	}
}

func (a *actor) await(event <-chan struct{}) (came bool) {
	select {
	case <-event:
	case <-a.ctx.Done():
	}
	return a.ctx.Err() == nil
}

// awaitNews returns once the run's feed matches the pattern.
func (a *actor) awaitNews(pattern string) {
	changed, err := journal.Watch(a.ctx, a.scene.run.Dir)
	for a.scene.check(err); err == nil; {
		if feed, _ := os.ReadFile(a.scene.run.FeedPath()); regexp.MustCompile(pattern).Match(feed) || !a.await(changed) {
			return
		}
	}
}
