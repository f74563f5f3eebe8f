//go:build unix

package e2e

import (
	"bufio"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/ntfytest"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
)

// phoneAgent is scripted. It goes by the word after "job-" in its goal, and the number of its turn.
const phoneAgent = `
post() { "$AUTODEV_BIN" tool post "$1"; exit; }
gate() { post '{"kind": "gate", "text": "May I?", "action": "'"$1"'"}'; }
job=$(sed -n 's/.*job-\([a-z]*\).*/\1/p' | head -1)
[ "$AUTODEV_ROLE" = audit ] && exec "$AUTODEV_BIN" tool verdict '{"accept": true, "text": "The scripted audit accepts."}'
echo >>"$HOME/$job.turns"
case $job$(wc -l <"$HOME/$job.turns") in
ship1)
	"$AUTODEV_BIN" tool tell_user '{"text": "I found '"$(cat "$HOME/topic")"'."}'
	eventually test -e "$HOME/go"
	gate "git push origin first" ;;
ship2) gate "git push origin second" ;;
ship3) gate "git push origin third" ;;
ship4) post '{"kind": "say", "handoff": "user", "text": "Tabs or spaces?", "options": ["Tabs", "Spaces"]}' ;;
ship5) gate "git push origin last" ;;
other1) gate "npm publish" ;;
esac
echo "$job" >"$job.txt"
post '{"kind": "done", "text": "Done."}'
`

// phoneSwarm is a scripted lead, and a lane that asks in mid-turn and then at a gate.
const phoneSwarm = `
tool() { "$AUTODEV_BIN" tool "$@"; }
prompt=$(cat)
case $AUTODEV_ROLE:$prompt in
lead:*"There is none yet"*) tool plan '{"tasks": [{"id": "one", "brief": "One."}]}' ;;
lead:*) ;;
lane:*"approved by the user"*) touch "$HOME/lane.approved" ;;
lane:*"The user answered"*) exec "$AUTODEV_BIN" tool post '{"kind": "gate", "text": "Ship it.", "action": "cargo publish"}' ;;
lane:*)
	tool escalate '{"class": "C3", "text": "Red or blue?", "options": ["Red", "Blue"]}'
	eventually test -e "$HOME/answered" ;;
esac
tool post '{"kind": "wait", "text": "Waiting."}'
`

// confinedAgent is scripted. It counts its turns in its worktree, as it can write nowhere else.
const confinedAgent = `
post() { "$AUTODEV_BIN" tool post "$1"; exit; }
[ "$AUTODEV_ROLE" = audit ] && exec "$AUTODEV_BIN" tool verdict '{"accept": true, "text": "The scripted audit accepts."}'
echo >>turns
case $(($(wc -l <turns))) in
1) post '{"kind": "gate", "text": "May I?", "action": "npm publish"}' ;;
2) post '{"kind": "say", "handoff": "user", "text": "Tabs or spaces?", "options": ["Tabs", "Spaces"]}' ;;
3) "$AUTODEV_BIN" tool tell_user '{"text": "Red or blue?", "options": ["Red", "Blue"]}' ;;
4) post '{"kind": "done", "text": "It is red now."}' ;;
esac
post '{"kind": "done", "text": "Done."}'
`

// swarmBeside starts phoneSwarm in another project of the same user's.
func (n night) swarmBeside() sumProject {
	p := sumProject{n.TB, n.box, agenttest.NewRepo(n.TB, n.box)}
	p.write("agent.sh", phoneSwarm)
	p.write(".autodev/participants/planner.md", "---\nlead: true\nprovider: command\ncommand: [sh, agent.sh]\n---\nYou are scripted.\n")
	p.write(".autodev/config.json", `{"shareLeadAccount": true}`)
	p.write(".autodev/goal.md", "Paint it")
	p.sh("git add -A && git commit -qm Team && autodev confirm --yes && autodev start")
	return p
}

// pair runs the set-up as a user does, and returns its topic.
func (n night) pair(server *ntfytest.Server, flags ...string) string {
	n.Helper()
	before, _ := runs.ReadPairing(n.run.Project.Home())
	setup := exec.CommandContext(n.Context(), binary(), append([]string{"notify", "setup", "--server", server.URL, "--token", "-", "--yes"}, flags...)...)
	setup.Dir, setup.Env, setup.Stdin = n.dir, n.box.Env, strings.NewReader(ntfytest.Token+"\n")
	stdout, _ := setup.StdoutPipe()
	if setup.Stderr = setup.Stdout; setup.Start() != nil {
		n.Fatal("cannot start the set-up")
	}
	output := bufio.NewReader(stdout)
	var shown string
	for err := error(nil); err == nil && !strings.Contains(shown, "Press Subscribe."); {
		var line string
		line, err = output.ReadString('\n')
		shown += line
	}
	topic := regexp.MustCompile(`autodev-phone-\w+`).FindString(shown)
	if n.contains(shown, "What the server will see", "█▀", "not https", "Use another server"); topic == "" {
		n.Fatalf("no topic is in:\n%s", shown)
	}
	test := server.Await(topic, "Press Pair this phone")
	if now, _ := runs.ReadPairing(n.run.Project.Home()); now != before {
		n.Error("the pairing was stored before its test was answered")
	}
	server.Press(test.Actions[0])
	rest, _ := io.ReadAll(output)
	if err := setup.Wait(); err != nil {
		n.Fatalf("%v: %s", err, rest)
	}
	return topic
}

// awaitQuiet returns once only the watcher is left, and it has stored that all is sent.
// Until then, a supervisor would bring a killed watcher back, and that would send again.
func (n night) awaitQuiet() {
	n.Helper()
	n.await("only an idle watcher to be left", func(map[string]protocol.RunRow) bool {
		calls, _ := runs.ReadCalls(n.run.Project)
		return len(calls.Unsent) == 0 && len(n.processes()) == 1
	})
}

// dieAsAnswerIsStored leaves what a watcher would that died between storing the last ask's first answer and starting the run.
func (n night) dieAsAnswerIsStored() {
	n.Helper()
	n.awaitQuiet()
	n.kill(" watcher")
	pairing, _ := runs.ReadPairing(n.run.Project.Home())
	if err := runs.EditCalls(n.run.Project, pairing, func(calls *runs.Calls) bool {
		last := &calls.Asked[len(calls.Asked)-1]
		last.Pressed, last.Buttons = &last.Buttons[0], nil
		_, err := n.run.Inbox().Put(last.Pressed.Request)
		return err == nil
	}); err != nil {
		n.Fatal(err)
	}
}

func TestRunsAreAnsweredFromAPhone(t *testing.T) {
	if testing.Short() {
		t.Skip("needs ntfy")
	}
	server, n := ntfytest.Start(t, "127.0.0.1"), newNight(t, `{}`)
	n.write("agent.sh", phoneAgent)
	n.sh("git commit -qam Agent")
	n.contains(n.autodev(1, "notify", "setup", "--server", server.URL, "--yes"), "needs an access token")
	topic := n.pair(server, "--approve")
	n.sh("echo " + topic + " >~/topic")
	n.contains(n.sh("autodev notify && autodev doctor; true"), "Sent to the phone", "phone: Paired through", "approve or deny gates")
	wantButtons := func(got ntfytest.Notification, labels string) ntfytest.Notification {
		t.Helper()
		if got.Labels() != labels {
			t.Fatalf("want %s in %+v", labels, got)
		}
		return got
	}

	// An alert arrives in mid-turn, and a gate once the run's processes have gone, even if the supervisor went first.
	n.write(".autodev/goal.md", "Do job-ship")
	n.sh("autodev confirm --yes && autodev start")
	server.Await(topic, "I found [withheld].")
	sandbox.Kill(t, ledger.ReadSupervisor(n.run.Run).Process)
	n.await("only the daemon to be left", func(map[string]protocol.RunRow) bool { return len(n.processes()) == 1 })
	n.sh("touch ~/go")
	first := wantButtons(server.Await(topic, "git push origin first"), "[Approve][Deny]")
	server.Press(first.Actions[0])
	if told := server.Await(topic, "Approved g"); told.Sequence != first.Sequence || told.Sequence == "" {
		t.Errorf("%+v does not replace %+v", told, first)
	}

	// Meanwhile a swarm in another project is answered as it works, and once it has stopped.
	swarm := n.swarmBeside()
	server.Press(wantButtons(server.Await(topic, "Red or blue?"), "[Red][Blue]").Actions[1])
	server.Await(topic, "“Blue”. The run ") // It goes on, or has started, as the swarm may have stopped for the answer.
	n.sh("touch ~/answered")
	server.Press(wantButtons(server.Await(topic, "cargo publish"), "[Approve][Deny]").Actions[0])
	swarm.sh("eventually test -e ~/lane.approved && autodev stop")

	// Replayed and forged answers come before the true one, which is sent while the machine is offline and its watcher dead.
	second := wantButtons(server.Await(topic, "git push origin second"), "[Approve][Deny]")
	server.Press(first.Actions[0])
	for _, body := range []string{"approve", second.Sequence, strings.ToLower(second.Actions[0].Body), second.Actions[0].Body + "A"} {
		forged := second.Actions[0]
		forged.Body = body
		server.Press(forged)
	}
	n.awaitQuiet()
	server.SetOffline(true)
	n.kill(" watcher")
	server.Press(second.Actions[1])
	server.Press(second.Actions[0])
	n.add("other", "--yes")
	n.awaitStatus("other", protocol.Gated)
	n.await("the trouble to be known", func(map[string]protocol.RunRow) bool {
		calls, _ := runs.ReadCalls(n.run.Project)
		return calls.SendError != ""
	})
	n.contains(n.sh("autodev doctor; true"), "It has yet to get 1 notification", "cannot send to "+server.URL)
	server.SetOffline(false)
	server.Await(topic, "Denied g")
	other := wantButtons(server.Await(topic, "npm publish"), "[Approve][Deny]")

	// An answer that comes after one from the desk is late.
	third := server.Await(topic, "git push origin third")
	ship := n.awaitStatus("ship", protocol.Gated).ID
	n.awaitQuiet()
	n.autodev(0, "deny", "--run", ship)
	server.Press(third.Actions[0])
	server.Await(topic, "is no longer open")
	server.Await(topic, "Tabs or spaces?")

	// A new phone is asked all that is open, and the last one's buttons do nothing.
	denier := n.pair(server)
	server.Press(other.Actions[0])
	server.Press(wantButtons(server.Await(denier, "npm publish"), "[Deny]").Actions[0])
	server.Press(wantButtons(server.Await(denier, "Tabs or spaces?"), "[Tabs][Spaces]").Actions[1])
	added := n.awaitStatus("other", protocol.Completed).ID
	server.Await(denier, "Answered q")
	server.Await(denier, "completed (Do job-other")

	// The watcher dies between storing an answer and starting the run.
	server.Await(denier, "git push origin last")
	n.dieAsAnswerIsStored()
	n.sh("autodev")
	n.awaitStatus("ship", protocol.Completed)
	n.awaitNoProcess()

	said := regexp.MustCompile(`"approved":\w+|"text":"Spaces"`)
	for id, want := range map[string]string{ship: `"approved":true "approved":false "approved":false "text":"Spaces" "approved":false`, added: `"approved":false`} {
		if got := strings.Join(said.FindAllString(n.autodev(0, "thread", "--json", "--run", id), -1), " "); got != want {
			t.Errorf("the run %s was told %s, want %s", id, got, want)
		}
	}
	if leaks := n.sh("grep -rlE 'autodev-phone-|" + ntfytest.Token + "' ~/.autodev . | grep -v /phone/pairing.json; true"); leaks != "" {
		t.Errorf("a credential is in %s", leaks)
	}
	n.box.Confine()
	if read := n.sh("autodev sandbox cat ~/.autodev/phone/pairing.json 2>&1; true"); !strings.Contains(read, "pairing.json: No such file") {
		t.Errorf("in the sandbox, reading the pairing gave: %s", read)
	}
	n.autodev(0, "notify", "unpair")
	n.contains(n.autodev(1, "notify"), "autodev notify setup")
}

func TestAConfinedRunInAWorktreeIsAnsweredFromAPhone(t *testing.T) {
	if testing.Short() {
		t.Skip("needs ntfy")
	}
	server, n := ntfytest.Start(t, "127.0.0.1"), newNight(t, `{}`)
	n.box.Confine()
	n.write("agent.sh", confinedAgent)
	n.sh("git commit -qam Agent")
	topic := n.pair(server, "--approve")
	n.sh("autodev run --worktree --yes 'Do job-ship'; true") // It returns at the gate.
	gate := server.Await(topic, "npm publish")
	n.contains(gate.Message, "runs outside the sandbox")
	server.Press(gate.Actions[0])
	server.Press(server.Await(topic, "Tabs or spaces?").Actions[1])
	server.Await(topic, "completed")

	// The answer to a notice reopens the run, even if the watcher dies as it takes that.
	server.Await(topic, "Red or blue?")
	n.dieAsAnswerIsStored()
	n.sh("autodev")
	server.Await(topic, "was interrupted")
	n.awaitNoProcess()
	n.contains(n.autodev(0, "thread"), "approved by the user", "It is red now.")
	n.contains(n.autodev(0, "status"), "completed", "autodev merge")
	n.sh("test ! -e turns")
}
