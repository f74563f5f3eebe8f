package claude_test

import (
	"fmt"
	"slices"
	"testing"

	"autodev/sidecar/e2e/mockmodel"
)

func TestASubagentReadsTheThreadButCannotEndItsParentsTurn(t *testing.T) {
	r := newRig(t)
	turn := r.turn()
	var told string
	r.script = func(request mockmodel.Request) mockmodel.Reply {
		results, isSubagent := request.Results(), request.Prompt() == "Look."
		switch {
		case isSubagent && len(results) == 0:
			return mockmodel.Calling(mockmodel.Tool("read_thread", object{}), post("The subagent's."))
		case isSubagent:
			told = fmt.Sprint(results)
			return mockmodel.Reply{Text: "I have looked."}
		case len(results) == 0:
			return mockmodel.Calling(mockmodel.Native("Agent", object{"description": "Look", "prompt": "Look.", "run_in_background": false}))
		}
		return mockmodel.Calling(post("The parent's."))
	}
	r.run(turn)
	if !slices.Equal(turn.Posts(), []string{"The parent's."}) {
		t.Errorf("the posts are %q", turn.Posts())
	}
	wantText(t, told, "The thread is empty")
	wantText(t, told, "you are a subagent")
}
