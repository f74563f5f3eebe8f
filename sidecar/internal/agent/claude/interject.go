package claude

import (
	"encoding/json"
	"strings"
)

const (
	// interjectHook is the callback that runs after each tool. A message sent on
	// stdin instead could start another turn after the post.
	interjectHook = "interject"
	// enoughForOneHook leaves room for one more interjection. Claude Code moves an answer of over 10,000 characters to a file.
	enoughForOneHook = 4500
)

// Listens is for agent.Listens.
func (Provider) Listens() bool { return true }

// interjection answers interjectHook with what the run has to say, if anything.
func (c *conversation) interjection(input json.RawMessage) object {
	var hook struct {
		Event    string `json:"hook_event_name"`
		Subagent string `json:"agent_id"`
	}
	if json.Unmarshal(input, &hook) != nil || hook.Subagent != "" || c.HasPosted() {
		return object{}
	}
	var text strings.Builder
	for len(c.Interjections) > 0 && text.Len() < enoughForOneHook {
		interjection := <-c.Interjections
		c.interjected = append(c.interjected, interjection)
		text.WriteString(interjection.Text + "\n")
	}
	if text.Len() == 0 {
		return object{}
	}
	return object{"hookSpecificOutput": object{"hookEventName": hook.Event, "additionalContext": strings.TrimSpace(text.String())}}
}
