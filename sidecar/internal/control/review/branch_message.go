package review

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"autodev/sidecar/internal/words"
)

const (
	// messageWidth is what git's tools expect of a subject and of a body's lines.
	messageWidth = 72
	nameChars    = 40
)

// commitMessage has the start of the goal as its subject, and the team's summary as its body.
// The goal's first paragraph comes before that if the subject cannot hold it.
func commitMessage(goal, summary string) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(goal, "\r\n", "\n")), "\n\n")
	if heading, _, _ := strings.Cut(paragraph, "\n"); strings.HasPrefix(heading, "#") {
		if paragraph = strings.TrimLeft(heading, "# "); strings.EqualFold(paragraph, "goal") {
			return commitMessage(strings.SplitN(goal, heading, 2)[1], summary)
		}
	}
	paragraph = words.Flat(paragraph)
	sentence, _, _ := strings.Cut(paragraph, ". ")
	subject := strings.TrimRight(firstWords(sentence, " ", messageWidth), ".,:;")
	if subject == strings.TrimSuffix(paragraph, ".") {
		paragraph = ""
	}
	parts := []string{capitalized(cmp.Or(subject, "the work of an AutoDev run"))}
	for _, part := range []string{paragraph, strings.TrimSpace(summary)} {
		if part != "" {
			parts = append(parts, wrapped(part))
		}
	}
	message := strings.Join(parts, "\n\n")
	return strings.Map(func(r rune) rune {
		if words.Steers(r) {
			return -1
		}
		return r
	}, ansi.Strip(message))
}

// capitalized leaves alone a first word that may be a name in the code, or the "fix:" of a convention.
func capitalized(subject string) string {
	first, _, _ := strings.Cut(subject, " ")
	if strings.ContainsFunc(first, func(r rune) bool { return !unicode.IsLower(r) }) {
		return subject
	}
	letter, size := utf8.DecodeRuneInString(subject)
	return string(unicode.ToUpper(letter)) + subject[size:]
}

// wrapped breaks long lines at spaces, and leaves indented ones as they are.
func wrapped(text string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		for utf8.RuneCountInString(line) > messageWidth && line[0] != ' ' && line[0] != '\t' {
			start := firstWords(line, " ", messageWidth)
			if line[len(start)] != ' ' {
				break // one long word, such as an address
			}
			lines, line = append(lines, start), strings.TrimLeft(line[len(start):], " ")
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// firstWords is the start of text, up to limit characters, ending before a separator if it can.
func firstWords(text, separator string, limit int) string {
	letters := []rune(text)
	if len(letters) <= limit {
		return text
	}
	if end := strings.LastIndex(string(letters[:limit+1]), separator); end > 0 {
		return text[:end]
	}
	return string(letters[:limit])
}

// branchName is a commit's subject in lower case, with hyphens.
func branchName(message string) string {
	subject, _, _ := strings.Cut(strings.ToLower(message), "\n")
	parts := strings.FieldsFunc(subject, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return cmp.Or(firstWords(strings.Join(parts, "-"), "-", nameChars), "team-work")
}
