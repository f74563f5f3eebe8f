package crash

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/tools"
	"autodev/sidecar/internal/journal"
)

// The test binary is the scripted agent when it runs under this name.
const agentProgram = "scripted-agent"

// Files in the agent's home, which no fault touches.
const (
	// receiptsFile has a line for each thing that the run has acknowledged.
	receiptsFile = "receipts"
	turnLockFile = "turn.lock"
	overlapFile  = "overlap"
)

type args = map[string]any

// scriptedTurn is played until the thread has its post, by whoever speaks.
type scriptedTurn struct {
	label   string
	kind    protocol.Kind
	handoff string
	before  func(*agent)
}

var script = []scriptedTurn{
	{label: "built", kind: protocol.WorkDone, handoff: "reviewer", before: func(a *agent) {
		a.remember("draft")
		a.remember("aside")
		must(os.WriteFile("built.txt", []byte("built\n"), 0o600))
	}},
	{label: "reviewed", kind: protocol.Handoff, handoff: "builder", before: func(a *agent) {
		if id := a.entry("draft"); id != "" {
			a.say("revise", "decision", args{"id": id})
		}
		if id := a.entry("aside"); id != "" {
			a.call("forget", args{"id": id})
			acknowledge(a.home, "forget aside")
		}
		if !a.posted("notice") {
			a.say("tell_user", "notice", args{})
		}
	}},
	{label: "waited", kind: protocol.Wait},
	{label: "gated", kind: protocol.Gate},
	{label: "asked", kind: protocol.Say, handoff: protocol.User},
	{label: "claimed", kind: protocol.Done},
}

// agent knows only what the run has stored, so it does again whatever a fault lost.
type agent struct {
	home   string
	thread []protocol.Post
}

func runAgent() {
	a := &agent{home: os.Getenv("HOME")}
	handsOff := slices.Contains(os.Args, handoffScript)
	if len(os.Args) > 1 && !handsOff {
		a.takeEndlessTurn(protocol.Kind(os.Args[1]))
		return
	}
	if a.claimTurn(); handsOff {
		a.takeHandoffTurn()
		return
	}
	var err error
	a.thread, err = readThread(filepath.Join(os.Getenv(protocol.EnvRunDir), "thread.jsonl"))
	must(err)

	next := slices.IndexFunc(script, func(turn scriptedTurn) bool { return !a.posted(turn.label) })
	switch {
	case os.Getenv(protocol.EnvRole) == string(protocol.RoleAudit) && !a.posted("rejected"):
		a.say("verdict", "rejected", args{"accept": false})
	case os.Getenv(protocol.EnvRole) == string(protocol.RoleAudit):
		a.say("verdict", a.numbered("accepted"), args{"accept": true})
	case next < 0:
		a.say("post", a.numbered("reclaimed"), args{"kind": protocol.Done})
	default:
		turn := script[next]
		if turn.before != nil {
			turn.before(a)
		}
		a.say("post", turn.label, args{"kind": turn.kind, "handoff": turn.handoff})
	}
}

// claimTurn takes a lock that lasts as long as the process, and tells if another agent has it.
func (a *agent) claimTurn() {
	lock, err := syscall.Open(filepath.Join(a.home, turnLockFile), syscall.O_RDONLY|syscall.O_CREAT, 0o600)
	must(err)
	if syscall.Flock(lock, syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		must(os.WriteFile(filepath.Join(a.home, overlapFile), nil, 0o600))
	}
}

// takeEndlessTurn is for the benchmarks. Each work_done has work to show.
func (a *agent) takeEndlessTurn(kind protocol.Kind) {
	if os.Getenv(protocol.EnvRole) == string(protocol.RoleExaminer) {
		a.call("criteria", args{"criteria": []args{{"id": "c1", "text": "It is built.", "proof": args{"run": "cat built.txt"}}}})
		return
	}
	must(os.WriteFile("built.txt", []byte(rand.Text()), 0o600))
	fmt.Println("Working.")
	a.call("post", args{"kind": kind, "text": strings.Repeat("Some words. ", 30)})
}

// tag starts with a label that the script knows, and is unique to one attempt.
func tag(label string) string { return "<" + label + " " + rand.Text()[:8] + ">" }

var tagPattern = regexp.MustCompile(`<([\w-]+) \w{8}>`)

// labelOf is empty for a post that neither an agent nor the user wrote.
func labelOf(text string) string {
	if tags := tagPattern.FindAllStringSubmatch(text, -1); tags != nil {
		return tags[len(tags)-1][1] // a verdict quotes its gate first
	}
	return ""
}

func (a *agent) posted(label string) bool {
	return slices.ContainsFunc(a.thread, func(post protocol.Post) bool { return labelOf(post.Text) == label })
}

// numbered labels what may have to be said any number of times.
func (a *agent) numbered(label string) string { return fmt.Sprintf("%s-%d", label, len(a.thread)+1) }

// entry is the id of the memory entry with this label, or empty.
func (a *agent) entry(label string) string {
	memory, _ := os.ReadFile(filepath.Join(".autodev", "memory.md")) // a missing one has no entry
	if found := regexp.MustCompile(`\[(\w+)\] <` + label).FindSubmatch(memory); found != nil {
		return string(found[1])
	}
	return ""
}

func (a *agent) remember(label string) {
	if a.entry(label) == "" {
		a.say("remember", label, args{})
	}
}

func (a *agent) say(tool, label string, arguments args) {
	text := tag(label)
	arguments["text"] = text
	a.call(tool, arguments)
	acknowledge(a.home, tool+" "+text)
}

// call returns only if the tool succeeded.
func (a *agent) call(tool string, arguments args) {
	encoded, err := json.Marshal(arguments)
	must(err)
	_, err = tools.Call(context.Background(), os.Getenv(protocol.EnvSocket), os.Getenv(protocol.EnvToken), tool, encoded)
	if err == nil {
		return
	}
	// A real agent works on when its daemon dies, until the next one ends it.
	if !strings.HasPrefix(err.Error(), "Refused") {
		time.Sleep(2 * patience)
	}
	must(err)
}

func acknowledge(home, receipt string) {
	file, err := os.OpenFile(filepath.Join(home, receiptsFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	must(err)
	defer file.Close()
	_, err = fmt.Fprintln(file, receipt)
	must(err)
}

func readThread(path string) (thread []protocol.Post, err error) {
	err = journal.ReadAfter(path, 0, func(post protocol.Post) bool {
		thread = append(thread, post)
		return true
	})
	return thread, err
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
