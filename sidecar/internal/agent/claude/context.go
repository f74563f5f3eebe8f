package claude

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
