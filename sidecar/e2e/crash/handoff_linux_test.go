package crash

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/project"
)

// handoffScript is the argument that has the scripted agent use up its account.
const handoffScript = "use-up"

func (a *agent) takeHandoffTurn() {
	prompt, err := io.ReadAll(os.Stdin)
	must(err)
	switch account := os.Getenv(protocol.EnvAccount); {
	case os.Getenv(protocol.EnvRole) == string(protocol.RoleAudit):
		a.say("verdict", "accepted", args{"accept": true})
	case account == "spare":
		a.say("post", "succeeded", args{"kind": protocol.Done})
	case strings.Contains(string(prompt), "hand off now"):
		a.call("write_packet", args{"next": []string{"finish built.txt"}})
	default:
		must(os.WriteFile("built.txt", []byte("half\n"), 0o600))
		must(capacity.Machine{Home: filepath.Join(a.home, project.Folder)}.Record(
			protocol.Account{Name: account, Provider: protocol.Command},
			protocol.Reading{Windows: []protocol.Window{capacity.NewWindow("5h", 95, time.Now().Add(time.Hour))}}))
		a.say("post", "built", args{"kind": protocol.WorkDone, "handoff": "builder"})
	}
}

// killAt kills the daemon at one step.
type killAt step

func (k killAt) faultAt(s step) fault {
	if s == step(k) {
		return killed
	}
	return noFault
}

func (killAt) doneBefore(string) bool { return false }

func TestAKillAtEachStepOfAHandoffLeavesExactlyOneSuccessor(t *testing.T) {
	play := func(t *testing.T, sabotage saboteur) *world {
		w := newWorld(t, `{"pool": ["spare"]}`, handoffScript)
		w.must(capacity.Machine{Home: filepath.Dir(w.Dir)}.Add(protocol.Account{Name: "spare", Provider: protocol.Command}))
		w.play(sabotage)
		w.verifyHandoff()
		return w
	}
	clean := &watcher{}
	play(t, clean)
	// The handoff runs from the last post on the old account to the successor's launch. Its own post has no label.
	steps := slices.DeleteFunc(clean.steps, func(s step) bool {
		durable := strings.Contains(s.file, "handoff") || strings.HasSuffix(s.file, ".jsonl") && !strings.Contains(s.file, "events")
		return !durable || !killed.appliesTo(s) || s.stretch != "after built" && s.stretch != "after "
	})
	if len(steps) < 10 {
		t.Fatalf("a handoff has more steps than %v", steps)
	}
	for _, s := range steps {
		t.Run(s.String(), func(t *testing.T) {
			t.Parallel()
			if w := play(t, killAt(s)); len(w.faults) != 1 {
				t.Errorf("the faults were %v", w.faults)
			}
		})
	}
}

func (w *world) verifyHandoff() {
	w.Helper()
	w.verifyReceipts()
	w.verifyRecords()
	posts := slices.DeleteFunc(w.thread(), func(post protocol.Post) bool { return post.AccountHandoff == nil })
	if len(posts) != 1 || !posts[0].AccountHandoff.Accepted || posts[0].AccountHandoff.IntentMissing {
		w.Fatalf("want one accepted handoff, with its intent:\n%s", read(w.ThreadPath()))
	}
	if files, _ := filepath.Glob(filepath.Join(w.HandoffDir(), "[0-9]*")); len(files) != 2 {
		w.Errorf("want a packet and its acceptance, got %v", files)
	}
	if exists(filepath.Join(w.box.Home, overlapFile)) || read(filepath.Join(w.Project.Root, "built.txt")) != "half\n" {
		w.Error("two agents ran at once, or work was lost")
	}
	packets := 0
	for line := range strings.Lines(read(w.JournalPath())) {
		var entry protocol.Entry
		if w.must(json.Unmarshal([]byte(line), &entry)); entry.Packet != nil {
			packets++
		}
		if entry.Launch != nil && (packets > 1 || (entry.Launch.Account == "spare") != (packets == 1)) {
			w.Errorf("after %d packets came %s", packets, line)
		}
	}
}
