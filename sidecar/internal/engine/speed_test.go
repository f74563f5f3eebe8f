package engine_test

import (
	"fmt"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/repotest"
)

// BenchmarkBetweenTurns times all that lies between an agent's call of post and
// the next agent's launch, beside `git add -A && git write-tree`.
func BenchmarkBetweenTurns(b *testing.B) {
	for _, files := range repotest.Sizes() {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			s := newScene(b, `{"maxTurns": 1000000}`)
			tree := repotest.Grow(b, s.Project.Root, s.box.Env, files)
			var stop func()
			s.launched = func() {
				if stop != nil {
					stop()
				}
			}
			work := func(a *actor, sample, credit string) {
				stop = tree.Time(sample)
				a.has(a.post("work_done", "builder"), "Credit: "+credit)
			}
			var edits, commits func(*actor)
			edits = func(a *actor) {
				if !b.Loop() {
					asks(a)
					return
				}
				tree.TimeGit()
				tree.Edit()
				s.script = []cue{builder(commits)}
				work(a, "files", "files")
			}
			commits = func(a *actor) {
				tree.Edit()
				tree.Commit()
				s.script = []cue{builder(edits)}
				work(a, "commit", "commit")
			}
			s.play(protocol.AwaitingUser, builder(edits))
			tree.Report()
		})
	}
}
