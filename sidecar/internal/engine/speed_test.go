package engine_test

import (
	"fmt"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/repo/repotest"
)

// launch starts a shell in the turn's sandbox, as an adapter starts its program, and waits until
// that speaks. It returns what ends the shell, and waits until its sandbox is cleared up.
func (a *actor) launch() (exit func()) {
	if a.Sandbox == nil {
		a.Fatal("the turn is not confined")
	}
	turn := a.Turn
	turn.Started = nil // the scene has called it
	child, err := turn.Start(a.Context(), agent.CLI{Program: "sh"}, "-c", "echo; read line")
	a.must(err)
	if _, err := child.Stdout.Read(make([]byte, 1)); err != nil {
		a.Fatalf("the shell did not start (the sandbox hides a TMPDIR under /dev): %s", child.StderrTail())
	}
	return func() {
		a.must(child.Stdin.Close())
		<-child.Done()
		child.Close()
	}
}

// BenchmarkBetweenTurns times all that lies between an agent's call of post and the next
// agent's first output, in the sandbox and with a proof, beside `git add -A && git write-tree`.
func BenchmarkBetweenTurns(b *testing.B) {
	for _, files := range repotest.Sizes() {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			s := newScene(b, `{"maxTurns": 1000000}`)
			s.box.Confine()
			s.examinedBy(writes(provesTwo))
			var tree *repotest.Tree
			stop := func() {}
			work := func(a *actor, sample string, next func(*actor)) {
				s.script = []cue{builder(func(a *actor) {
					defer a.launch()()
					stop()
					next(a)
				})}
				stop = tree.Time(sample)
				a.has(a.post("work_done", "builder"), "Credit: "+sample)
			}
			var edits, commits func(*actor)
			edits = func(a *actor) {
				if !b.Loop() {
					asks(a)
					return
				}
				tree.TimeGit()
				tree.Edit()
				work(a, "files", commits)
			}
			commits = func(a *actor) {
				tree.Edit()
				tree.Commit()
				work(a, "commit", edits)
			}
			state := s.play(protocol.AwaitingUser, builder(func(a *actor) {
				a.awaitPosts(1) // the criteria
				// The tree grows only now, as the examiner's copies of it would take minutes.
				tree = repotest.Grow(b, s.Project.Root, s.box.Env, files)
				a.post("work_done", "builder")
			}), builder(func(a *actor) {
				defer a.launch()()
				edits(a)
			}))
			s.wantCriteria(state, "c1 open")
			tree.Report()
		})
	}
}
