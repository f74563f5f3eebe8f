package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/agenttest"
)

// sleepers is a scripted swarm. Each task sleeps and writes one file, and the lead merges what is done.
const sleepers = `
tool() { "$AUTODEV_BIN" tool "$@"; }
case $AUTODEV_ROLE in
lane)
	sleep "$TASK_SECONDS"
	echo made > "$AUTODEV_TASK.txt"
	tool post '{"kind": "done", "text": "Made."}' ;;
lead)
	move=done
	while read -r line; do
		case $line in
		'There is none yet.'*) tool plan "$PLAN"; move=wait ;;
		'- t'*': done, so call'*) task=${line%%:*}; tool merge "{\"task\": \"${task#- }\"}" ;;
		'- t'*': running' | '- t'*': ready') move=wait ;;
		esac
	done
	tool post "{\"kind\": \"$move\", \"text\": \"On we go.\"}" ;;
*)
	tool verdict '{"accept": true, "text": "Fine."}' ;;
esac
`

// swarmRun is what was measured of one swarm, from `autodev run` to its exit.
type swarmRun struct {
	took      time.Duration
	leadTurns int
	// mostLanes is how many ran at once, and peakMB the daemon's highest resident memory.
	mostLanes int
	peakMB    float64
}

func runSleepers(t testing.TB, tasks, lanes int, each time.Duration) (run swarmRun) {
	box := newBox(t)
	p := sumProject{t, box, agenttest.NewRepo(t, box)}
	var plan protocol.Plan
	for n := range tasks {
		plan.Tasks = append(plan.Tasks, protocol.Task{ID: fmt.Sprint("t", n), Brief: "Make the file."})
	}
	planned, _ := json.Marshal(plan)
	box.Setenv("PLAN", string(planned))
	box.Setenv("TASK_SECONDS", fmt.Sprint(each.Seconds()))
	p.write("agent.sh", sleepers)
	p.write(".autodev/participants/planner.md", "---\nprovider: command\ncommand: [sh, agent.sh]\nlead: true\n---\nYou lead.\n")
	// A wait that had a timer would give the lead a turn every 10 ms.
	p.write(".autodev/config.json", fmt.Sprintf(`{"maxLanes": %d, "shareLeadAccount": true, "waitBaseSec": 0.01, "waitMaxSec": 0.01,
		"checks": [{"name": "script", "run": "test -s agent.sh", "quiet": true}]}`, lanes))
	p.write(".autodev/goal.md", "Make the files.")
	p.sh("git add -A && git commit -qm 'Add the agent' && autodev confirm --yes")

	start := time.Now()
	p.autodev(0, "start")
	follower := exec.CommandContext(t.Context(), binary(), "run", "--yes")
	follower.Dir, follower.Env = p.dir, box.Env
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

	if made := strings.Fields(p.sh("git ls-files 't*.txt'")); len(made) != tasks {
		t.Fatalf("only %v were merged", made)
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
	if run := runSleepers(t, tasks, 1, 1500*time.Millisecond); run.leadTurns > tasks+2 {
		t.Errorf("the lead took %d turns for %d tasks", run.leadTurns, tasks)
	}
}

// BenchmarkSwarm compares a whole run with the ideal, in which only the tasks take time.
func BenchmarkSwarm(b *testing.B) {
	for _, c := range []struct{ tasks, lanes, seconds int }{{16, 8, 5}, {16, 8, 20}, {32, 32, 5}} {
		b.Run(fmt.Sprintf("%dtasks-%dlanes-%ds", c.tasks, c.lanes, c.seconds), func(b *testing.B) {
			for b.Loop() {
				run := runSleepers(b, c.tasks, c.lanes, time.Duration(c.seconds)*time.Second)
				b.ReportMetric(run.took.Seconds()/float64(c.tasks/c.lanes*c.seconds), "x-ideal")
				b.ReportMetric(float64(run.mostLanes), "lanes")
				b.ReportMetric(run.peakMB, "daemon-MB")
				b.ReportMetric(float64(run.leadTurns), "lead-turns")
			}
		})
	}
}
