package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/agenttest"
)

// sleepersScript is a scripted swarm. Each task sleeps and writes one file. A bad one also adds
// what only the checks of its merge object to, and takes that out when it is sent back.
const sleepersScript = `
tool() { "$AUTODEV_BIN" tool "$@"; }
case $AUTODEV_ROLE in
lane)
	if [ -e "$AUTODEV_TASK.txt" ]; then
		rm "$AUTODEV_TASK.bad"
	else
		sleep "${TASK_SECONDS:-$(date +%s.%N | awk '{ print ENVIRON["FINISH_AT"] - $1 }')}" || exit
		echo made > "$AUTODEV_TASK.txt"
		case " $BAD_TASKS " in *" $AUTODEV_TASK "*) echo bad > "$AUTODEV_TASK.bad" ;; esac
	fi
	tool post '{"kind": "done", "text": "Made."}' ;;
lead)
	move=done
	while read -r line; do
		case $line in
		'There is none yet.'*) tool plan "$PLAN"; move=wait ;;
		'- t'*': running'* | '- t'*': ready'* | '- t'*': merging'*) move=wait ;;
		esac
	done
	tool post "{\"kind\": \"$move\", \"text\": \"On we go.\"}" ;;
examiner)
	tool criteria '{"criteria": [{"id": "c1", "text": "A file is made.", "proof": {"run": "cat t0.txt"}}]}' ;;
*)
	[ -z "$JUDGE_SECONDS" ] || [ "$AUTODEV_ROLE" = audit ] || sleep "$JUDGE_SECONDS"
	tool verdict '{"accept": true, "text": "Fine."}' ;;
esac
`

const sleepersCheck = `[ -z "$JUDGE_SECONDS" ] || sleep "$JUDGE_SECONDS"
set -- *.bad
[ ! -e "$1" ] || [ -n "$(git branch --show-current)" ]
`

// sleepers is a swarm to time.
type sleepers struct {
	tasks, lanes int
	// each is how long a task takes. With none, all finish at one moment.
	each time.Duration
	// judging is how long a check takes, and a review.
	judging time.Duration
	bad     []string
	// guarded turns the sandbox and the proofs on.
	guarded bool
}

// swarmRun is what was measured of one swarm, from `autodev start` until `autodev run` exits.
type swarmRun struct {
	took      time.Duration
	leadTurns int
	// mostLanes is how many ran at once, and peakMB the daemon's highest resident memory.
	mostLanes int
	peakMB    float64
	// toAudit and toGoodMerged count from the moment at which all tasks finish.
	toAudit, toGoodMerged time.Duration
}

func (s sleepers) project(t testing.TB) sumProject {
	box := newBox(t)
	examiner := "false"
	if s.guarded {
		box.Confine()
		examiner = `"planner"`
	}
	p := sumProject{t, box, agenttest.NewRepo(t, box)}
	var plan protocol.Plan
	for n := range s.tasks {
		plan.Tasks = append(plan.Tasks, protocol.Task{ID: fmt.Sprint("t", n), Brief: "Make the file."})
	}
	planned, _ := json.Marshal(plan)
	box.Setenv("PLAN", string(planned))
	box.Setenv("BAD_TASKS", strings.Join(s.bad, " "))
	for name, duration := range map[string]time.Duration{"TASK_SECONDS": s.each, "JUDGE_SECONDS": s.judging} {
		if duration > 0 {
			box.Setenv(name, fmt.Sprint(duration.Seconds()))
		}
	}
	p.write("agent.sh", sleepersScript)
	p.write("check.sh", sleepersCheck)
	p.write(".autodev/participants/planner.md", "---\nprovider: command\ncommand: [sh, agent.sh]\nlead: true\n---\nYou lead.\n")
	// A wait that had a timer would give the lead a turn every 10 ms.
	p.write(".autodev/config.json", fmt.Sprintf(`{"maxLanes": %d, "shareLeadAccount": true, "waitBaseSec": 0.01, "waitMaxSec": 0.01,
		"examiner": %s, "checks": [{"name": "script", "run": ". ./check.sh", "quiet": true}]}`, s.lanes, examiner))
	p.write(".autodev/goal.md", "Make the files.")
	p.sh("git add -A && git commit -qm 'Add the agent' && autodev confirm --yes")
	return p
}

func (s sleepers) run(t testing.TB) (run swarmRun) {
	p := s.project(t)
	start := time.Now()
	finish := start.Add(s.judging + 5*time.Second) // by then, every lane is at work
	p.box.Setenv("FINISH_AT", fmt.Sprintf("%.3f", float64(finish.UnixMilli())/1000))
	p.autodev(0, "start")
	follower := exec.CommandContext(t.Context(), binary(), "run", "--yes")
	follower.Dir, follower.Env = p.dir, p.box.Env
	ended := make(chan error)
	go func() { ended <- follower.Run() }()
	for daemon := p.status().PID; run.took == 0; {
		select {
		case err := <-ended:
			if run.took = time.Since(start); err != nil {
				t.Fatalf("%v\n%s", err, p.autodev(0, "status")+p.autodev(0, "feed", "--last", "40"))
			}
		case <-time.After(50 * time.Millisecond):
			run.peakMB = max(run.peakMB, peakMB(daemon))
		}
	}

	if made := strings.Fields(p.sh("git ls-files 't*'")); len(made) != s.tasks {
		t.Fatalf("%v were merged", made)
	}
	run.leadTurns = p.status().SpendBy["planner"].Turns
	var marks []protocol.Mark
	if err := json.Unmarshal([]byte(p.autodev(0, "lanes", "--timeline", "--json")), &marks); err != nil {
		t.Fatal(err)
	}
	running := 0
	for _, mark := range marks {
		running += map[protocol.MarkKind]int{protocol.MarkLaunch: 1, protocol.MarkExit: -1}[mark.Kind]
		run.mostLanes = max(run.mostLanes, running)
		if isBad := slices.Contains(s.bad, mark.Task); mark.Kind == protocol.MarkMerged && !isBad {
			run.toGoodMerged = mark.TS.Sub(finish)
		} else if mark.Kind == protocol.MarkSentBack && !isBad {
			t.Errorf("%s was sent back", mark.Task)
		}
	}
	for line := range strings.Lines(p.autodev(0, "feed", "--json", "--last", "40")) {
		var event protocol.Event
		if json.Unmarshal([]byte(line), &event) == nil && event.Type == protocol.EventTurnStart && event.From == protocol.Audit {
			run.toAudit = event.TS.Sub(finish)
		}
	}
	return run
}

// peakMB is the kernel's own high-water mark; zero once the process is gone.
func peakMB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kB float64
	_, _ = fmt.Sscan(peak, &kB)
	return kB * 1024 / 1e6
}

func TestLeadTakesTurnsForItsTasksAndNeverForTime(t *testing.T) {
	t.Parallel()
	const tasks = 2
	// One turn plans, and one may close.
	if run := (sleepers{tasks: tasks, lanes: 1, each: 1500 * time.Millisecond}).run(t); run.leadTurns > tasks+2 {
		t.Errorf("the lead took %d turns for %d tasks", run.leadTurns, tasks)
	}
}

// guardedAndBare runs a benchmark with the sandbox and the proofs on, and with both off.
func guardedAndBare(b *testing.B, name string, measure func(b *testing.B, guarded bool)) {
	b.Run(name+"/guarded", func(b *testing.B) { measure(b, true) })
	b.Run(name+"/bare", func(b *testing.B) { measure(b, false) })
}

// BenchmarkSwarm compares a whole run with the ideal, in which only the tasks take time.
func BenchmarkSwarm(b *testing.B) {
	for _, c := range []struct{ tasks, lanes, seconds int }{{16, 8, 5}, {32, 32, 5}} {
		guardedAndBare(b, fmt.Sprintf("%dtasks-%dlanes-%ds", c.tasks, c.lanes, c.seconds), func(b *testing.B, guarded bool) {
			for b.Loop() {
				run := sleepers{tasks: c.tasks, lanes: c.lanes, each: time.Duration(c.seconds) * time.Second, guarded: guarded}.run(b)
				b.ReportMetric(run.took.Seconds()/float64(c.tasks/c.lanes*c.seconds), "x-ideal")
				b.ReportMetric(float64(run.mostLanes), "lanes")
				b.ReportMetric(run.peakMB, "daemon-MB")
				b.ReportMetric(float64(run.leadTurns), "lead-turns")
			}
		})
	}
}

// BenchmarkMergeQueue compares 16 tasks that finish together with one that finishes alone.
func BenchmarkMergeQueue(b *testing.B) {
	guardedAndBare(b, "16tasks", func(b *testing.B, guarded bool) {
		for b.Loop() {
			swarm := sleepers{tasks: 1, lanes: 16, judging: 3 * time.Second, guarded: guarded}
			one := swarm.run(b)
			swarm.tasks = 16
			all := swarm.run(b)
			swarm.bad = []string{"t4", "t11"}
			mixed := swarm.run(b)
			b.ReportMetric(one.toAudit.Seconds(), "one-s")
			b.ReportMetric(all.toAudit.Seconds()/one.toAudit.Seconds(), "x-one-to-audit")
			b.ReportMetric(mixed.toGoodMerged.Seconds()/one.toGoodMerged.Seconds(), "x-one-to-merge-with-2-bad")
		}
	})
}
