//go:build unix

package e2e

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/queue"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/ledger/ledgertest"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rpc/rpctest"
	"autodev/sidecar/internal/runs"
)

var nightSeed = flag.Uint64("night-seed", 1, "chooses the kills of TestANightOfTenGoals")

// nightAgent is scripted. It does as the word after "job-" in its goal says.
const nightAgent = `
post() { "$AUTODEV_BIN" tool post "$1"; exit; }
job=$(sed -n 's/.*job-\([a-z0-9]*\).*/\1/p' | head -1)
[ "$AUTODEV_ROLE" = audit ] && exec "$AUTODEV_BIN" tool verdict '{"accept": true, "text": "The scripted audit accepts."}'
touch "$HOME/$job.began"
eventually test -e "$HOME/go" -o -e "$HOME/$job.go"
case $job in
gate) [ -e "$HOME/approved" ] || post '{"kind": "gate", "text": "May I?", "action": "git push"}' ;;
spender) echo more >>spender.txt; post '{"kind": "work_done", "text": "There is more to do."}' ;;
after) echo "and after" >>one.txt ;;
esac
echo "$job" >"$job.txt"
post '{"kind": "done", "text": "Done."}'
`

type night struct {
	sumProject
	run *control.Run
}

func newNight(t testing.TB, config string) night {
	box := newBox(t)
	p := sumProject{t, box, agenttest.NewRepo(t, box)}
	p.write("agent.sh", nightAgent)
	p.write(".autodev/participants/builder.md", "---\nprovider: command\ncommand: [sh, agent.sh]\n---\nYou are scripted.\n")
	p.write(".autodev/config.json", config)
	p.sh("git add -A && git commit -qm Team")
	found, err := project.Find(p.dir, filepath.Join(box.Home, project.Folder))
	if err != nil {
		t.Fatal(err)
	}
	return night{p, &control.Run{Run: runs.Current(found), Env: box.Env}}
}

func (n night) add(job string, flags ...string) string {
	n.Helper()
	lines := strings.Split(strings.TrimSpace(n.autodev(0, append([]string{"add", "--json", "Do job-" + job}, flags...)...)), "\n")
	var added protocol.AddResult
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &added); err != nil {
		n.Fatal(err)
	}
	return added.ID
}

// await polls, as the files that a list is made of are many. It returns each run by its job.
func (n night) await(what string, reached func(map[string]protocol.RunRow) bool) map[string]protocol.RunRow {
	n.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		list, err := queue.List(n.run, 0)
		rows := map[string]protocol.RunRow{}
		for _, row := range list.Runs {
			rows[strings.TrimPrefix(row.Goal, "Do job-")] = row
		}
		if err == nil && reached(rows) {
			return rows
		}
		if err != nil || time.Now().After(deadline) {
			log, _ := os.ReadFile(n.run.DaemonLogPath())
			n.Fatalf("waiting for %s: %v\n%s\n%s", what, err, n.autodev(0, "runs"), log)
		}
	}
}

func (n night) awaitStatus(job string, status protocol.Status) protocol.RunRow {
	n.Helper()
	return n.await(job+" to be "+string(status), func(rows map[string]protocol.RunRow) bool { return rows[job].Status == status })[job]
}

// processes are the detached ones of this test's box: the watcher, the supervisors and the daemons.
func (n night) processes() []proc.Found {
	return slices.DeleteFunc(n.box.Processes(), func(f proc.Found) bool { return !strings.Contains(f.Command, " -C "+n.run.Project.Root+" ") })
}

// kill ends those of the processes whose command lines hold a text.
func (n night) kill(text string) {
	sandbox.KillFound(n, slices.DeleteFunc(n.processes(), func(f proc.Found) bool { return !strings.Contains(f.Command, text) }))
}

func (n night) awaitNoProcess() {
	n.Helper()
	n.await("every process to end", func(map[string]protocol.RunRow) bool { return len(n.processes()) == 0 })
}

func (n night) contains(text string, wanted ...string) {
	n.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			n.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestANightOfTenGoals(t *testing.T) {
	const config = `{"maxRuns": 3, "maxTurns": %d, "notifyCommand": "echo \"$AUTODEV_TITLE\" >>\"$HOME/alerts\""}`
	n := newNight(t, fmt.Sprintf(config, 2))
	n.sh("echo mine >>a.txt && echo staged >b.txt && git add b.txt")
	n.autodev(1, "add", "Do job-unasked")
	n.add("spender", "--yes")
	n.write(".autodev/config.json", fmt.Sprintf(config, 50))
	n.contains(n.autodev(1, "add", "Do job-unasked"), `+ {"maxRuns": 3, "maxTurns": 50`, "pass --yes")
	const checkout = "git status --porcelain --branch && git rev-parse HEAD && git diff && git diff --cached && ls -A . .autodev"
	before := n.sh(checkout)
	gate := n.add("gate", "--yes")
	one := n.add("one")
	n.add("after", "--after", one[len(one)-4:])
	for job := range strings.FieldsSeq("five six seven eight nine ten") {
		n.add(job)
	}
	rows := n.await("three to work", func(rows map[string]protocol.RunRow) bool {
		return rows["spender"].Alive && rows["gate"].Alive && rows["one"].Alive
	})
	n.contains(rows["after"].Reason, "waits for "+one)
	n.contains(n.autodev(1, "pause"), "could mean several runs", gate)

	// With no command of the user's, a run that ends brings back the watcher, and that a run that died.
	n.kill(" watcher")
	n.kill(gate + " daemon")
	n.sh("touch ~/one.go")
	n.await("the queue to go on", func(rows map[string]protocol.RunRow) bool { return rows["after"].Alive && rows["gate"].Alive })

	// Each kill is of the watcher, of a run's daemon with or without its supervisor, or of all as in a reboot.
	n.sh("touch ~/go")
	random, kills := rand.New(rand.NewPCG(*nightSeed, 0)), 0
	rows = n.await("the night to end", func(rows map[string]protocol.RunRow) bool {
		left, working := 0, 0
		for _, row := range rows {
			if row.Alive {
				working++
			}
			if row.Status.Active() || row.Status == protocol.InQueue {
				left++
			}
		}
		if working > 3 {
			t.Errorf("%d runs work at once", working)
		}
		// Progress spaces the kills, so a slow machine has no more of them in one run.
		if alive := n.processes(); len(alive) > 0 && kills < 2*(len(rows)-left) && random.IntN(2) == 0 {
			kills++
			some := alive[random.IntN(len(alive))].Command
			n.kill([]string{" watcher", some, some, ""}[random.IntN(4)])
			n.sh("autodev")
		}
		return left == 0
	})
	n.awaitNoProcess()
	t.Logf("%d kills", kills)

	for job, row := range rows {
		want := map[string]protocol.Status{"gate": protocol.Gated, "spender": protocol.Paused}[job]
		begins, stops := n.historyOf(row.ID)
		if want == "" {
			want = protocol.Completed
		}
		if begins != 1 || !slices.Equal(stops, []protocol.Status{want}) {
			t.Errorf("%s began %d times, and stopped as %v, want once and %s: %s", job, begins, stops, want, row.Reason)
		}
	}
	if after := n.sh(checkout); after != before || len(rows) != 10 {
		t.Errorf("there are %d runs, and the checkout went from\n%s\nto\n%s", len(rows), before, after)
	}
	report := n.autodev(0, "report", "--all")
	t.Log(report)
	n.contains(report, "2 waiting for you, 8 ready to merge", "## Needs you", "asks to run: git push", "maxTurns", "`autodev merge --run "+one+"`")
	if lines := strings.Count(report, "\n"); lines > 24 {
		t.Errorf("the report has %d lines", lines)
	}

	// The later run has the work of both, and each merges without the user's uncommitted changes.
	n.autodev(0, "merge", "--yes", "--run", one)
	n.autodev(0, "merge", "--yes", "--run", rows["after"].ID)
	n.contains(n.sh("git show HEAD:one.txt HEAD:after.txt HEAD:a.txt"), "one\nand after\n", "after\none\n")
	if strings.Contains(n.sh("git show HEAD:a.txt"), "mine") {
		t.Error("a merge committed the user's change")
	}

	// With one run left unfinished, a command means that one.
	n.autodev(0, "drop", rows["spender"].ID)
	n.sh("touch ~/approved")
	n.autodev(0, "deny")
	n.awaitStatus("gate", protocol.Completed)
	n.awaitNoProcess()
	n.sh("eventually grep -q 'completed (Do job-gate, run " + gate + ")' ~/alerts")

	// An hour later, an add begins a new night, and the past runs can still be read.
	n.sh(`find ~/.autodev/*/runs -maxdepth 2 -name '*.json*' -exec touch -t 202001010000 {} +`)
	n.add("next")
	n.contains(n.autodev(0, "runs", "--past", "3"), "and 7 older runs")
	n.contains(n.autodev(0, "thread", "--run", gate), "May I?")
	n.contains(n.autodev(0, "report", "--run", one), "job-one")
}

// historyOf counts a run's beginnings, and lists the statuses that it stopped in.
func (n night) historyOf(id string) (begins int, stops []protocol.Status) {
	log, err := os.ReadFile(runs.AddedAs(n.run.Project, id).JournalPath())
	for line := range strings.Lines(string(log)) {
		var entry protocol.Entry
		if err = cmp.Or(err, json.Unmarshal([]byte(line), &entry)); entry.Begin != nil {
			begins++
		}
		if entry.Status != nil && !entry.Status.Status.Active() {
			stops = append(stops, entry.Status.Status)
		}
	}
	if err != nil {
		n.Fatal(err)
	}
	return begins, stops
}

func TestTheQueueKeepsToItsLimitsAndSuspendsLast(t *testing.T) {
	n := newNight(t, `{"maxRuns": 1, "queueCostUsd": 1, "suspendOnCompletion": true, "suspendGraceSec": 0.1}`)
	for _, name := range []string{"systemctl", "pmset"} { // The box has neither of the real ones.
		if err := os.WriteFile(filepath.Join(n.box.Bin, name), []byte("#!/bin/sh\nautodev -C "+n.dir+" runs >>~/suspended\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	n.sh("touch ~/first.go")
	n.add("second", "--yes", "--until", "10h")
	first, dropped := n.add("first"), n.add("dropped")
	n.add("last")
	n.autodev(0, "drop", dropped)
	n.autodev(0, "send", "--run", first, "A word before you begin.")
	n.autodev(0, "start", "--run", first)
	n.awaitStatus("first", protocol.Completed)
	n.contains(n.autodev(0, "thread", "--run", first), "A word before")
	n.sh("eventually test -e ~/second.began && ! test -e ~/suspended")
	n.contains(n.autodev(0, "status", "--json", "--run", n.awaitStatus("second", protocol.Planning).ID), `"deadline"`)

	// A scripted agent reports no cost, so the test stores one.
	spender := runs.AddedAs(n.run.Project, first)
	n.await("its daemon to exit", func(map[string]protocol.RunRow) bool { return ledger.ReadSupervisor(spender).PID == 0 })
	ledgertest.Store(t, spender, protocol.Entry{Launch: &protocol.Launch{Name: "builder"}},
		protocol.Entry{TurnEnd: &protocol.TurnEnd{Outcome: protocol.OutcomePosted, Usage: protocol.Usage{CostUSD: 1.5}}})
	second := n.awaitStatus("second", protocol.Paused)
	n.contains(second.Reason, "$1.50 of its $1.00 (queueCostUsd)")
	n.sh("eventually grep -q 'autodev runs resume' ~/suspended && rm ~/suspended && ! test -e ~/last.began")

	// An editor follows the list, and does what its rows offer.
	editor, _ := workspace{t: t, box: n.box, root: n.dir}.openEditor()
	rpctest.Call(editor, protocol.MethodSubscribeRuns, protocol.SubscribeRunsParams{Subscription: protocol.Subscription{ID: "list"}})
	list := rpctest.Next(editor, protocol.NotifyRuns).List
	resume := list.Actions[slices.IndexFunc(list.Actions, func(action protocol.Action) bool { return action.Place == protocol.PlaceNext })]
	wish := protocol.AddPreviewParams{Goal: "Do job-unwanted"}
	plan := rpctest.Call(editor, protocol.MethodAddPreview, wish)
	if _, err := rpctest.Try(editor, protocol.MethodAdd, protocol.AddParams{AddPreviewParams: wish, Digest: "another"}); err == nil || plan.Asks {
		t.Errorf("an add of what was not shown: %v; the plan asks: %t", err, plan.Asks)
	}
	var added protocol.AddResult
	editor.Must(editor.Request(plan.Screen.Accept.Method, plan.Screen.Accept.Params, &added))
	n.contains(added.Held, "queueCostUsd")
	rpctest.Call(editor, protocol.MethodSubscribe, protocol.SubscribeParams{Subscription: protocol.Subscription{Target: protocol.Target{Run: added.ID}}})
	rpctest.Call(editor, protocol.MethodDrop, protocol.Target{Run: added.ID})
	editor.AwaitView(func(view protocol.RunView) bool { return view.Status == protocol.Dropped })
	n.sh("touch ~/go")
	editor.Must(editor.Request(resume.Method, resume.Params, nil))
	rpctest.Await(editor, protocol.NotifyRuns, func(update protocol.RunsUpdate) bool { return update.List.Runs[3].Merge != "" })
	n.awaitNoProcess()
	n.contains(n.sh("cat ~/suspended; ! test -e ~/dropped.began"), "1 waiting for you, 2 ready to merge, 2 stopped")
}

// BenchmarkRuns times the command in a project with 1,000 past runs, beside one with 10.
func BenchmarkRuns(b *testing.B) {
	withPast := func(count int) night {
		n := newNight(b, "{}")
		n.sh("touch ~/go")
		id := n.add("one", "--yes")
		n.awaitStatus("one", protocol.Completed)
		n.awaitNoProcess()
		for i := range count {
			past := runs.AddedAs(n.run.Project, fmt.Sprintf("20200101-%06d-past", i))
			if err := os.CopyFS(past.Dir, os.DirFS(runs.AddedAs(n.run.Project, id).Dir)); err != nil {
				b.Fatal(err)
			}
		}
		n.contains(n.autodev(0, "runs"), fmt.Sprintf("20200101-%06d-past  ✓ Completed", count-1))
		return n
	}
	nights, times := []night{withPast(10), withPast(1000)}, make([][]time.Duration, 2)
	for b.Loop() {
		for i, n := range nights {
			began := time.Now()
			n.autodev(0, "runs")
			times[i] = append(times[i], time.Since(began))
		}
	}
	median := func(all []time.Duration) float64 { return slices.Sorted(slices.Values(all))[len(all)/2].Seconds() }
	b.ReportMetric(1000*median(times[0]), "ms-with-10")
	b.ReportMetric(median(times[1])/median(times[0]), "x-with-1000")
}
