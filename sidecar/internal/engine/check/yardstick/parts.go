package yardstick

import (
	"regexp"
	"slices"
	"strings"

	"autodev/sidecar/internal/text"
)

// part is a piece of the yardstick in a file that is otherwise the product's. Its key finds it in another version.
type part struct {
	key, text string
	at        int
}

// What splice does with a part that the base lacks.
const keepNew, dropNew = true, false

// splice gives source the base's parts in place of its own. Those that it has lost go at its end.
func splice(source string, ours, base []part, keepsNew bool) string {
	var out strings.Builder
	base, at := slices.Clone(base), 0
	for _, p := range ours {
		out.WriteString(source[at:p.at])
		at = p.at + len(p.text)
		if i := slices.IndexFunc(base, func(b part) bool { return b.key == p.key }); i >= 0 {
			out.WriteString(base[i].text)
			base = slices.Delete(base, i, i+1)
		} else if keepsNew {
			out.WriteString(p.text)
		}
	}
	out.WriteString(source[at:])
	if len(base) > 0 {
		out.WriteString("\n" + joined(base))
	}
	return out.String()
}

func joined(parts []part) string {
	var all strings.Builder
	for _, p := range parts {
		all.WriteString(p.text + "\n")
	}
	return all.String()
}

var (
	// rustTest matches the start of a module of tests, or of a test outside one, with all its attributes.
	rustTest = text.Pattern(`(?m)^[ \t]*(?:#\[[^\n]*\]\s*)*?#\[(?:cfg\((?:all\()?test\b[^\n]*?|(?:\w+::)*(?:rs)?test\b[^\]]*)\]\s*(?:#\[[^\]]*\]\s*|//.*\s*)*` +
		`(?:pub(?:\(\w+\))? )?(?:async )?((?:mod|fn) \w+)`)
	// rustToken matches what ends an item, and all that may hold a brace which does not count.
	rustToken = text.Pattern(`(?s)[{};]|//[^\n]*|/\*.*?\*/|r###".*?"###|r##".*?"##|r#".*?"#|\bb?r"[^"]*"|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.[^']*)'`)
)

// rustTests finds the tests that live in a source file.
func rustTests(source string) (parts []part) {
	end := 0
	for _, m := range rustTest().FindAllStringSubmatchIndex(source, -1) {
		key := source[m[2]:m[3]]
		// A function that is only compiled for tests may be a method, and so has no place of its own to go back to.
		if m[0] < end || strings.HasPrefix(key, "fn") && strings.Contains(source[m[0]:m[1]], "#[cfg(test)]") && !strings.Contains(source[m[0]:m[1]], "#[test]") {
			continue
		}
		end = m[1] + itemLength(source[m[1]:])
		parts = append(parts, part{key: key, text: source[m[0]:end], at: m[0]})
	}
	return parts
}

func itemLength(source string) int {
	for at, depth := 0, 0; ; {
		token := rustToken().FindStringIndex(source[at:])
		if token == nil {
			return len(source)
		}
		first := source[at+token[0]]
		at += token[1]
		switch first {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth <= 0 && (first == '}' || first == ';') {
			return at
		}
	}
}

var sectionHeader = text.Pattern(`(?m)^\[+([^\]\n]+)\]+[ \t\r]*(#.*)?$`)

// sections finds the tables of a TOML or INI file whose names match.
func sections(source string, wanted *regexp.Regexp) (parts []part) {
	headers := append(sectionHeader().FindAllStringSubmatchIndex(source, -1), []int{len(source)})
	for i, h := range headers[:len(headers)-1] {
		if name := strings.NewReplacer(" ", "", `"`, "", "'", "").Replace(source[h[2]:h[3]]); wanted.MatchString(name) {
			parts = append(parts, part{key: name, text: strings.TrimRight(source[h[0]:headers[i+1][0]], "\r\n"), at: h[0]})
		}
	}
	return parts
}
