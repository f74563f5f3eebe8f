package claude

import "encoding/json"

// interjectHook is the callback that runs after each tool. A message sent on
// stdin instead could start another turn after the post.
const interjectHook = "interject"

// fullness follows the context of the participant's own thread, not its subagents'.
type fullness struct {
	used, size int64
	percent    float64
}

// askContextSize asks now, as a result gives the size only when the turn is over.
func (c *conversation) askContextSize() {
	c.request("get_context_usage", object{"detail": "summary"}) // A summary makes no request to count tokens.
}

func (c *conversation) contextSized(size int64) {
	if size > 0 {
		c.context.size = size
		c.context.percent = c.turn.ReportContext(c.context.used, size)
	}
}

func (c *conversation) contextUsed(tokens int64) {
	c.context.used = tokens
	c.context.percent = c.turn.ReportContext(tokens, c.context.size)
}

// interjection answers interjectHook with what the run has to say, if anything.
func (c *conversation) interjection(input json.RawMessage) object {
	var hook struct {
		Event    string `json:"hook_event_name"`
		Subagent string `json:"agent_id"`
	}
	if json.Unmarshal(input, &hook) != nil || hook.Subagent != "" || c.turn.HasPosted() {
		return object{}
	}
	select {
	case text := <-c.turn.Interjections:
		return object{"hookSpecificOutput": object{"hookEventName": hook.Event, "additionalContext": text}}
	default:
		return object{}
	}
}

// withInterjections adds interjectHook to the hooks of a turn that may have something to say.
func (c *conversation) withInterjections(hooks object) object {
	if c.turn.Interjections != nil {
		callback := []object{{"hookCallbackIds": []string{interjectHook}}}
		hooks["PostToolUse"], hooks["PostToolUseFailure"] = callback, callback
	}
	return hooks
}
