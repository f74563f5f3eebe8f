// Package words holds the turns of phrase that messages, prompts and pages
// share. It knows nothing of what they are about.
package words

import (
	"fmt"
	"strings"
)

// Count is a number with its noun: "1 file", "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Size is a limit, in whole kilobytes or megabytes: "256 KB", "1 MB".
func Size(bytes int64) string {
	if bytes >= 1<<20 {
		return fmt.Sprintf("%d MB", bytes>>20)
	}
	return fmt.Sprintf("%d KB", bytes>>10)
}

// Few names the first items and counts the rest: "a, b and 3 more".
func Few(items []string, shown int) string {
	if more := len(items) - shown; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), more)
	}
	return strings.Join(items, ", ")
}

// Series reads "a, b and c", with any conjunction.
func Series(items []string, conjunction string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
	}
	return strings.Join(items, "")
}

// Quote marks every line, so that no text can pass for the prompt around it.
func Quote(text string) string {
	return strings.NewReplacer("\r\n", "\n> ", "\n", "\n> ", "\r", "\n> ", "\u2028", "\n> ", "\u2029", "\n> ").
		Replace("> " + strings.TrimRight(text, "\r\n"))
}

// Sentence gives an error's message, which begins with a plain word, a capital and a full stop.
func Sentence(message string) string { return strings.ToUpper(message[:1]) + message[1:] + "." }

// Indent makes a block that stays code whatever the text holds.
func Indent(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ")
}
