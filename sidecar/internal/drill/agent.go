package drill

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
)

var (
	openAsk = text.Pattern(`asks \(reply to (a\d+)\)`)
	// A made-up name has digits that only its lane knows.
	madeUp = text.Pattern(`otter\d+`)
)

// Agent is one turn of a scripted agent. It remembers nothing, and shares
// nothing with the others, so they may be on different machines.
type Agent struct {
	// Role is as in AUTODEV_ROLE, and Task as in AUTODEV_TASK.
	Role, Task string
	Prompt     string
	// Call uses one of the turn's tools, and Shell runs a command line in the checkout.
	Call  func(tool string, args map[string]any) (string, error)
	Shell func(line string) (string, error)
}

// Play takes the turn, as the goal says.
func (a Agent) Play() error {
	switch {
	case a.Role == "audit" || a.Role == "review":
		return a.review()
	case strings.Contains(a.Prompt, "AutoDev: hand off now"):
		return a.writePacket()
	}
	thread, err := a.Call("read_thread", map[string]any{"limit": 50})
	switch {
	case err != nil:
		return err
	case a.Role == "lead":
		return a.lead(thread)
	case a.Task == relay:
		return a.runLeg()
	case a.Task == answerer:
		return a.answer(thread)
	case a.Task == asker:
		return a.ask(thread)
	}
	return errors.New("the drill has no script for this turn; `autodev drill` starts its own agents")
}

func (a Agent) post(kind protocol.Kind, text string) error {
	_, err := a.Call("post", map[string]any{"kind": kind, "text": text})
	return err
}

// finish posts done, or wait if the swarm refuses that.
func (a Agent) finish(text string) error {
	if refusal := a.post(protocol.Done, text); refusal != nil {
		return a.post(protocol.Wait, "Not finished yet.")
	}
	return nil
}

func (a Agent) review() error {
	output, failed := a.Shell("sh check.sh")
	_, err := a.Call("verdict", map[string]any{"accept": failed == nil, "text": "sh check.sh says: " + output})
	return err
}

func (a Agent) writePacket() error {
	intent := map[string]any{"step": "waiting to be relieved", "next": []string{"go on with the task, as the goal says"}}
	switch {
	case a.Role == "lead":
		intent["next"] = []string{"merge relay", "post done"}
		intent["decisions"] = []string{"left relay unmerged, as the goal says"}
	case a.Task == relay:
		intent["done"], intent["not_verified"] = []string{"the first leg, uncommitted"}, []string{"sh check.sh"}
		intent["next"] = []string{"add the second leg"}
	}
	_, err := a.Call("write_packet", intent)
	return err
}

// lead holds the relay's merge for its successor.
func (a Agent) lead(thread string) error {
	if strings.Contains(a.Prompt, "There is none yet") {
		return a.plan()
	}
	if strings.Contains(a.Prompt+thread, "You lead now") {
		_, _ = a.Call("merge", map[string]any{"task": relay}) // It is refused until the relay is done.
	}
	return a.finish("All three tasks have merged.")
}

func (a Agent) plan() error {
	var planned []map[string]any
	for _, task := range tasks {
		_, rest, _ := strings.Cut(Goal, "\n## "+task+"\n")
		brief, _, _ := strings.Cut(rest, "\n#")
		planned = append(planned, map[string]any{"id": task, "brief": brief, "hold": task == relay})
	}
	if _, err := a.Call("plan", map[string]any{"tasks": planned}); err != nil {
		return err
	}
	return a.post(protocol.Wait, "The three tasks are planned.")
}

func (a Agent) runLeg() error {
	if !strings.Contains(a.Prompt, "You are taking over") {
		// A second leg stays, should the successor need another turn.
		output, err := a.Shell("test -s relay.txt || echo 'first leg' > relay.txt; wc -l relay.txt")
		if err != nil {
			return err
		}
		if !strings.Contains(output, "2 relay.txt") {
			return a.post(protocol.Wait, "The first leg is written, and not committed.")
		}
	} else if _, err := a.Shell("grep -q second relay.txt || echo 'second leg' >> relay.txt"); err != nil {
		return err
	}
	return a.finish("relay.txt has both legs.")
}

func (a Agent) answer(thread string) error {
	output, err := a.Shell(`test -s name.txt || echo "otter$$" > name.txt; cat name.txt`)
	if err != nil {
		return err
	}
	asked := openAsk().FindStringSubmatch(thread)
	if asked == nil {
		return a.post(protocol.Wait, "The name is chosen, and nobody has asked for it.")
	}
	// In a later turn this is refused, as the ask has had its reply.
	_, _ = a.Call("reply", map[string]any{"id": asked[1], "text": "It is " + madeUp().FindString(output) + "."})
	return a.finish("The name is in name.txt, and greeting has been told it.")
}

func (a Agent) ask(thread string) error {
	const asked = "I have asked for the name."
	if !strings.Contains(thread, asked) {
		if _, err := a.Call("ask", map[string]any{"to": answerer, "text": "What is the name?", "assumption": "world"}); err != nil {
			return err
		}
		return a.post(protocol.Wait, asked)
	}
	if !strings.Contains(thread, "replies to") {
		return a.post(protocol.Wait, asked)
	}
	name := cmp.Or(madeUp().FindString(thread), "world")
	if _, err := a.Shell(fmt.Sprintf("echo 'Hello, %s!' > greeting.txt", name)); err != nil {
		return err
	}
	return a.finish("greeting.txt greets " + name + ".")
}
