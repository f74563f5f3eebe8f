package report

import (
	"cmp"
	"strconv"
	"strings"

	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

var (
	// markup is all that could begin a tag, link, image, table cell, formula or emphasis.
	markup = text.Pattern("[\\\\`*\\[<&|~$@]|\\b_+|_+\\b|//")
	// blockStart is what would make a line a heading, a rule or a quotation.
	blockStart  = text.Pattern(`^(?:[#>=+]|-(?:[^ ]|$| -))`)
	listItem    = text.Pattern(`^([ \t]*)(?:[-*+•]|(\d{1,9}[.)])) +`)
	unprintable = text.Pattern(`[\p{Cc}\x{061C}\x{200B}\x{200E}\x{200F}\x{2028}-\x{202E}\x{2066}-\x{2069}]`)
	memoryStamp = text.Pattern(`(?m)^<!-- autodev \w+ -->`)
)

// plain is text on one line that Markdown shows as it is.
func plain(text string) string {
	text = markup().ReplaceAllStringFunc(visible(strings.Join(strings.Fields(text), " ")), func(found string) string {
		return `\` + strings.Join(strings.Split(found, ""), `\`)
	})
	return blockStart().ReplaceAllString(text, `\$0`)
}

// visible spells out the characters that could steer a terminal or reorder a line.
func visible(text string) string {
	return unprintable().ReplaceAllStringFunc(text, func(found string) string { return strings.Trim(strconv.QuoteToASCII(found), `"`) })
}

// quote keeps the text's lines, and its lists with one level of nesting.
func quote(text string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		shown := plain(line)
		if item := listItem().FindStringSubmatch(line); item != nil {
			indent := strings.Repeat("   ", min(len(item[1]), 1))
			shown = indent + cmp.Or(item[2], "-") + " " + plain(line[len(item[0]):])
		}
		if last := len(lines) - 1; shown != "" && last >= 0 && lines[last] != ">" {
			lines[last] += "  " // Without them, Markdown joins the two lines.
		}
		lines = append(lines, strings.TrimSpace("> "+shown))
	}
	return strings.Join(lines, "\n")
}

// indented makes a block part of the list item above it.
func indented(indent, block string) string {
	return indent + strings.ReplaceAll(block, "\n", "\n"+indent)
}

func code(text string) string { return words.Code(visible(text)) }

func fence(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = visible(strings.ReplaceAll(line, "\t", "    "))
	}
	delimiter := words.TicksBeyond(text, 3)
	return delimiter + "\n" + strings.Join(lines, "\n") + "\n" + delimiter
}
