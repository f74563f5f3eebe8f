package words

import (
	"strings"

	"autodev/sidecar/internal/text"
)

var backticks = text.Pattern("`+")

// Code makes a Markdown code span, whatever backticks the text holds.
func Code(text string) string {
	ticks := TicksBeyond(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// TicksBeyond is a run of backticks that nothing in text can close.
func TicksBeyond(text string, least int) string {
	for _, run := range backticks().FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
