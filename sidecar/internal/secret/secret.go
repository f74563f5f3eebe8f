// Package secret recognises credentials: in a text, by gitleaks' rules and a few
// of its own, and in a file, also by its kind. It masks those, and the values that it
// has been told are secret. It touches no disk, and loads nothing until it is first
// asked. No comment in a text, such as "gitleaks:allow", hides a finding.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Span is a credential in a text: text[Start:End].
type Span struct {
	Start, End int
	// Rule names what it is, such as "github-pat".
	Rule string
}

// Find returns the credentials in a text, in order and without overlaps.
func Find(text string) []Span { return merged(sure(text, find("", text))) }

// find applies the rules for a file at that slash-separated path, or with none, for prose. Its spans may overlap.
func find(path, text string) []Span {
	all := loadRules()
	var spans []Span
	searched := map[*rule]int{} // up to where
	all.eachKeyword(text, func(r *rule, at int) {
		if at < searched[r] {
			return
		}
		start, end := 0, len(text)
		if !r.spansLines {
			start, end = statementAround(text, at)
		}
		searched[r] = end
		if path == "" && r.ID == genericRule && !hasCandidate(text[start:end]) {
			return
		}
		spans = append(spans, all.search(r, path, text, start, end)...)
	})
	return spans
}

// statementAround bounds a line, with the next if a value is still to come.
func statementAround(text string, at int) (start, end int) {
	start, end = lineAround(text, at)
	if line := strings.TrimSpace(text[start:end]); end < len(text) && (strings.HasSuffix(line, "=") || strings.HasSuffix(line, ":")) {
		_, end = lineAround(text, end+1)
	}
	return start, end
}

func lineAround(text string, at int) (start, end int) {
	rest, _, _ := strings.Cut(text[at:], "\n")
	return strings.LastIndexByte(text[:at], '\n') + 1, at + len(rest)
}

// merged joins spans that overlap, under the name of the more exact rule.
func merged(spans []Span) []Span {
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var joined []Span
	for _, next := range spans {
		if len(joined) == 0 || joined[len(joined)-1].End <= next.Start {
			joined = append(joined, next)
			continue
		}
		last := &joined[len(joined)-1]
		if last.End = max(last.End, next.End); last.Rule == genericRule {
			last.Rule = next.Rule
		}
	}
	return joined
}
