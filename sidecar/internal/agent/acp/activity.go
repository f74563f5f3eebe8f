package acp

import (
	"cmp"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"autodev/shared/protocol"
)

// maxSpeechBytes is how much streamed text is held back, at most, to show it whole.
const maxSpeechBytes = 4 << 10

// update ignores the kinds that it does not know.
func (c *conversation) update(update sdk.SessionUpdate) {
	var unasked *call
	c.change(func() {
		switch {
		case !c.live:
		case update.AgentMessageChunk != nil:
			c.worked = true
			c.speech.add(protocol.EventMessage, update.AgentMessageChunk.Content)
		case update.AgentThoughtChunk != nil:
			c.speech.add(protocol.EventThinking, update.AgentThoughtChunk.Content)
		case update.ToolCall != nil:
			unasked = c.progress(startOf(update.ToolCall))
		case update.ToolCallUpdate != nil:
			unasked = c.progress(changeOf(update.ToolCallUpdate))
		case update.UsageUpdate != nil:
			c.speech.flush()
			c.meter.record(update.UsageUpdate)
			c.contextSize = cmp.Or(max(0, update.UsageUpdate.Size), c.contextSize)
			c.fill(update.UsageUpdate.Used)
			c.reportUsage()
		}
		c.Pulse(slices.ContainsFunc(c.calls, (*call).running))
	})
	if unasked != nil {
		c.judgeLate(*unasked)
	}
}

// progress follows a call, and returns it if it is a command that has run without asking.
func (c *conversation) progress(news sdk.ToolCallUpdate) *call {
	known := c.track(news)
	if !known.running() {
		c.reportUsage() // Gemini CLI has recorded a request by the time that its calls move.
	}
	if known.status != "" && known.status != sdk.ToolCallStatusPending {
		known.begun, known.beganAs = true, known.kind
		c.show(known)
	}
	if known.kind != sdk.ToolKindExecute || known.status != sdk.ToolCallStatusCompleted || known.allowed {
		return nil
	}
	known.allowed = true // It is judged once.
	return new(*known)
}

// show puts a call in the feed, once.
func (c *conversation) show(call *call) {
	if call.shown || call.title == "" && call.command == "" {
		return
	}
	call.shown = true
	c.speech.flush()
	c.Emit(call.event(c.Turn))
}

// speech joins streamed pieces of text into events.
type speech struct {
	emit func(protocol.Event)
	kind protocol.EventType
	text strings.Builder
}

func (s *speech) add(kind protocol.EventType, content sdk.ContentBlock) {
	if content.Text == nil {
		return
	}
	if kind != s.kind {
		s.flush()
	}
	s.kind = kind
	s.text.WriteString(content.Text.Text)
	// The end of a paragraph, or a notice such as "Retrying...", may be all for a long while.
	if piece := content.Text.Text; strings.HasSuffix(piece, "\n\n") || strings.HasSuffix(piece, "...") {
		s.flush()
	} else if s.text.Len() >= maxSpeechBytes {
		s.flushWholeWords()
	}
}

// flushWholeWords keeps back the last line, or else the last word, as a secret is recognised only whole.
func (s *speech) flushWholeWords() {
	text, rest := s.text.String(), ""
	for _, separator := range []string{"\n", " "} {
		if at := strings.LastIndex(text, separator); at >= 0 && len(text)-at < maxSpeechBytes/2 {
			text, rest = text[:at], text[at:]
			break
		}
	}
	s.text.Reset()
	s.text.WriteString(text)
	s.flush()
	s.text.WriteString(rest)
}

func (s *speech) flush() {
	if text := strings.TrimSpace(s.text.String()); text != "" {
		s.emit(protocol.Event{Type: s.kind, Text: text})
	}
	s.text.Reset()
}
