package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

// TestScenarios runs testdata/*/*.txtar. Each starts in $WORK/project, a git
// repository whose one commit holds the scenario's files under project/. Beside
// testscript's own commands it has:
//
//	scripted NAME...       write a goal if there is none, and participants that run $WORK/NAME.sh
//	                       (NAME+ leads a swarm)
//	confined               turn the sandbox on, and have config.json let agents write $WORK
//	server                 answer every HTTP request with nothing, on the loopback port $PORT
//	exits CODE PROGRAM...  exec, and require that exit code
//	json PATH VALUE        require a field of stdout, as in `json needsYou.0.kind gate`
//	jsonl PATH VALUE       the same, with stdout's lines as a list: `jsonl -1.from audit`
//	await STATUS           wait for that status; if it is not active, for the daemon's exit too
//	await PATH VALUE       wait for a field of the status
//	awaitfile FILE [RE]    wait for a file to exist, and to match
//	crash [WHO]            kill the daemon or the supervisor; with no WHO both, but not the agent
//	github ..., awaitpull  a scripted GitHub, and a run's pull request there: see forge_test.go
//	rundir                 set $RUN to the run's folder
//	keep NAME              with -keep VERSION, store the stopped run as testdata/stored/VERSION/NAME.txt
//	unpack VERSION/NAME    make such a run the scenario's own
//
// In a PATH, len is the length of a list. A VALUE that starts with ~ is a regular expression.
func TestScenarios(t *testing.T) {
	groups, err := filepath.Glob(filepath.Join("testdata", "*"))
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range groups {
		scenarios, _ := filepath.Glob(filepath.Join(group, "*.txtar"))
		if len(scenarios) == 0 || group == pullScenarios {
			continue
		}
		t.Run(filepath.Base(group), func(t *testing.T) { runScenarios(t, scenarios) })
	}
}

func runScenarios(t *testing.T, scenarios []string) {
	testscript.Run(t, testscript.Params{
		Files: scenarios, Setup: setUpScenario, RequireUniqueNames: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"scripted": cmdScripted, "exits": cmdExits, "json": cmdJSON, "jsonl": cmdJSONLines,
			"await": cmdAwait, "awaitfile": cmdAwaitFile, "crash": cmdCrash, "rundir": cmdRunDir,
			"confined": cmdConfined, "server": cmdServer, "keep": cmdKeep, "unpack": cmdUnpack,
			"github": cmdGitHub, "awaitpull": cmdAwaitPull,
		},
	})
}

// scriptedAgent runs $WORK/NAME.sh, or for the audit $WORK/audit.sh; with none
// of that name the audit accepts. The script has its own turn's number in $TURN,
// and its prompt in $WORK/NAME.$TURN.prompt. In a swarm a lane's NAME is its
// task, and that of its review, which also accepts by default, is review-TASK.
// The examiner runs $WORK/examiner.sh, if config.json names a participant for it.
const scriptedAgent = `#!/bin/sh
tool() { "$AUTODEV_BIN" tool "$@"; }
post() { tool post "{\"kind\":\"$1\",\"text\":\"$2\"${3:+,\"handoff\":\"$3\"}}"; }
verdict() { tool verdict "{\"accept\":$1,\"text\":\"$2\"}"; }
# criterion prints one for the criteria tool, given its id, its text and its proof's script.
criterion() { printf '{"id":"%s","text":"%s"%s}' "$1" "$2" "${3:+,\"proof\":$(proof "$3")}"; }
proof() { printf '{"run":"sh p.sh","files":{"p.sh":"%s"}}' "$1"; }
# block holds the turn open until the scenario creates $WORK/$1.
block() { eventually test -e "$WORK/$1" || exit 1; }
# lead plans the tasks in $1 if there is no plan, merges what is done, and ends its turn.
lead() {
	prompt="$WORK/$name.$TURN.prompt"
	grep -q '^There is none yet' "$prompt" && tool plan "{\"tasks\":$1}"
	for task in $(sed -n 's/^- \(.*\): done, so call.*/\1/p' "$prompt"); do tool merge "{\"task\":\"$task\"}"; done
	if grep -q '^Every task has merged' "$prompt"; then post done "All merged."; else post wait "Waiting."; fi
}

case $AUTODEV_ROLE in
audit) name=audit ;;
lane) name=$AUTODEV_TASK ;;
review) name=review-$AUTODEV_TASK ;;
*) name=$AUTODEV_PARTICIPANT ;;
esac
echo >>"$WORK/$name.turns"
TURN=$(($(wc -l <"$WORK/$name.turns")))
cat >"$WORK/$name.$TURN.prompt"
if [ "$AUTODEV_PARTICIPANT" = audit ] && [ ! -e "$WORK/$name.sh" ]; then
	verdict true "The scripted audit accepts."
else
	. "$WORK/$name.sh"
fi
`

func setUpScenario(env *testscript.Env) error {
	box := newBox(env.T().(testing.TB))
	box.Setenv("WORK", env.WorkDir)
	offerGitHub(env)
	box.Setenv(project.EnvHome, filepath.Join(box.Home, project.Folder))
	env.Vars = append(box.Env, "$=$")
	env.Cd = filepath.Join(env.WorkDir, "project")
	err := errors.Join(
		os.MkdirAll(env.Cd, 0o700),
		os.WriteFile(filepath.Join(box.Bin, "scripted-agent"), []byte(scriptedAgent), 0o700),
	)
	if err != nil {
		return err
	}
	git := exec.Command("sh", "-c", "git init -q && git add -A && git commit -q --allow-empty -m 'First commit'")
	git.Dir, git.Env = env.Cd, box.Env
	if output, err := git.CombinedOutput(); err != nil {
		return fmt.Errorf("make the repository: %w: %s", err, output)
	}
	return nil
}

func requireArgs(ts *testscript.TestScript, ok bool, usage string) {
	if !ok {
		ts.Fatalf("usage: %s", usage)
	}
}

func cmdConfined(ts *testscript.TestScript, neg bool, args []string) {
	requireArgs(ts, !neg && len(args) == 0, "confined")
	ts.Setenv(protocol.EnvSandbox, "")
	path := ts.MkAbs(filepath.Join(project.Folder, project.ConfigFile))
	var config map[string]json.RawMessage
	var allowed protocol.Sandbox
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(path)), &config))
	if config["sandbox"] != nil {
		ts.Check(json.Unmarshal(config["sandbox"], &allowed))
	}
	allowed.Write = append(allowed.Write, ts.Getenv("WORK"))
	config["sandbox"], _ = json.Marshal(allowed)
	encoded, _ := json.Marshal(config)
	ts.Check(os.WriteFile(path, encoded, 0o600))
}

func cmdServer(ts *testscript.TestScript, neg bool, args []string) {
	requireArgs(ts, !neg && len(args) == 0, "server")
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	ts.Defer(server.Close)
	ts.Setenv("PORT", strconv.Itoa(server.Listener.Addr().(*net.TCPAddr).Port))
}

func cmdScripted(ts *testscript.TestScript, neg bool, names []string) {
	requireArgs(ts, !neg && len(names) > 0, "scripted NAME...")
	dir := ts.MkAbs(filepath.Join(project.Folder, "participants"))
	ts.Check(os.MkdirAll(dir, 0o700))
	for _, name := range names {
		name, leads := strings.CutSuffix(name, "+")
		file := "---\nprovider: command\ncommand: [scripted-agent]\n---\nYou are scripted.\n"
		if leads {
			file = strings.Replace(file, "\n", "\nlead: true\n", 1)
		}
		ts.Check(os.WriteFile(filepath.Join(dir, name+".md"), []byte(file), 0o600))
	}
	goal := filepath.Join(filepath.Dir(dir), project.GoalFile)
	if _, err := os.Stat(goal); err != nil {
		ts.Check(os.WriteFile(goal, []byte("Follow the script.\n"), 0o600))
	}
}

func cmdExits(ts *testscript.TestScript, neg bool, args []string) {
	requireArgs(ts, !neg && len(args) >= 2, "exits CODE PROGRAM...")
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func cmdJSON(ts *testscript.TestScript, neg bool, args []string) {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	requireField(ts, neg, document, args)
}

func cmdJSONLines(ts *testscript.TestScript, neg bool, args []string) {
	lines := []any{}
	for line := range strings.Lines(ts.ReadFile("stdout")) {
		var value any
		ts.Check(json.Unmarshal([]byte(line), &value))
		lines = append(lines, value)
	}
	requireField(ts, neg, lines, args)
}

func requireField(ts *testscript.TestScript, neg bool, document any, args []string) {
	requireArgs(ts, len(args) == 2, "json PATH VALUE")
	if got := fieldAt(document, args[0]); fieldMatches(got, args[1]) == neg {
		ts.Fatalf("%s is %q", args[0], got)
	}
}

// fieldAt is a string as it is, and anything else as JSON. A missing field is "<missing>".
func fieldAt(value any, path string) string {
	for key := range strings.SplitSeq(path, ".") {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[key]
		case []any:
			i, err := strconv.Atoi(key)
			if key == "len" {
				value, found = len(parent), true
			} else if err == nil && i >= -len(parent) && i < len(parent) {
				value, found = parent[(i+len(parent))%len(parent)], true
			}
		}
		if !found {
			return "<missing>"
		}
	}
	if text, ok := value.(string); ok {
		return text
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func fieldMatches(got, want string) bool {
	if pattern, ok := strings.CutPrefix(want, "~"); ok {
		return regexp.MustCompile(pattern).MatchString(got)
	}
	return got == want
}

// scenarioRun is the run of the scenario's current folder.
func scenarioRun(ts *testscript.TestScript) *control.Run {
	p, err := project.Find(ts.MkAbs("."), ts.Getenv(project.EnvHome))
	ts.Check(err)
	return &control.Run{Run: runs.Current(p)}
}

func cmdAwait(ts *testscript.TestScript, neg bool, args []string) {
	requireArgs(ts, !neg && (len(args) == 1 || len(args) == 2), "await STATUS, or await PATH VALUE")
	if len(args) == 1 {
		args = []string{"status", args[0]}
	}
	run := scenarioRun(ts)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	changed, err := journal.Watch(ctx, run.Dir, run.InboxDir())
	ts.Check(err)
	for {
		view, encoded, document := readStatus(ts, run)
		if fieldMatches(fieldAt(document, args[0]), args[1]) {
			if !view.Status.Active() {
				awaitExit(ts, scenarioDaemon(ts))
			}
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			logRun(ts, run)
			ts.Fatalf("%s never became %s: %s", args[0], args[1], encoded)
		}
	}
}

func logRun(ts *testscript.TestScript, run *control.Run) {
	for _, path := range []string{run.FeedPath(), run.DaemonLogPath()} {
		if file, err := os.Open(path); err == nil {
			tail := proc.NewTail(4 << 10)
			_, _ = io.Copy(tail, file)
			ts.Logf("%s ends:\n%s", filepath.Base(path), tail)
			ts.Check(file.Close())
		}
	}
}

func scenarioDaemon(ts *testscript.TestScript) protocol.Process {
	state, err := ledger.Read(scenarioRun(ts).Run)
	ts.Check(err)
	return state.Daemon
}

// awaitExit polls, since only a process's parent hears of its exit.
func awaitExit(ts *testscript.TestScript, process protocol.Process) {
	for deadline := time.Now().Add(patience); proc.Alive(process); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("process %d never exited", process.PID)
		}
	}
}

func cmdAwaitFile(ts *testscript.TestScript, neg bool, args []string) {
	requireArgs(ts, !neg && (len(args) == 1 || len(args) == 2), "awaitfile FILE [RE]")
	path, pattern := ts.MkAbs(args[0]), regexp.MustCompile("(?m)"+strings.Join(args[1:], ""))
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	changed, err := journal.Watch(ctx, filepath.Dir(path))
	ts.Check(err)
	for {
		content, err := os.ReadFile(path)
		if err == nil && pattern.Match(content) {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			logRun(ts, scenarioRun(ts))
			ts.Fatalf("%s never came to match: %q, %v", args[0], content, err)
		}
	}
}

func cmdCrash(ts *testscript.TestScript, neg bool, victims []string) {
	requireArgs(ts, !neg && len(victims) <= 1, "crash [daemon|supervisor]")
	if len(victims) == 0 {
		victims = []string{"supervisor", "daemon"}
	}
	processes := map[string]protocol.Process{
		"daemon": scenarioDaemon(ts), "supervisor": ledger.ReadSupervisor(scenarioRun(ts).Run).Process,
	}
	for _, name := range victims {
		if !proc.Alive(processes[name]) {
			ts.Fatalf("no %s is alive", name)
		}
		process, err := os.FindProcess(processes[name].PID)
		ts.Check(err)
		ts.Check(process.Kill())
		awaitExit(ts, processes[name])
	}
}

func cmdRunDir(ts *testscript.TestScript, neg bool, args []string) {
	requireArgs(ts, !neg && len(args) == 0, "rundir")
	ts.Setenv("RUN", scenarioRun(ts).Project.Dir)
}

// readStatus gives a run's status also as JSON, and as the document that fieldAt reads.
func readStatus(ts *testscript.TestScript, run *control.Run) (view protocol.RunView, encoded []byte, document any) {
	view, err := run.Status()
	ts.Check(err)
	encoded, _ = json.Marshal(view)
	ts.Check(json.Unmarshal(encoded, &document))
	return view, encoded, document
}
