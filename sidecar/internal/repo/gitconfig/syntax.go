package gitconfig

import (
	"fmt"
	"strings"

	"autodev/sidecar/internal/text"
)

// go-git's config parser rejects files that git accepts (a BOM, a key on its
// section's line, [section.subsection]) and loses the order that includes need.
var (
	configSection = text.Pattern(`^\[([A-Za-z0-9.-]+)(?:[ \t]+"((?:[^"\\\n]|\\.)*)")?\]`)
	configName    = text.Pattern(`^([A-Za-z][A-Za-z0-9-]*)[ \t]*(=|\n|$)`)
	configEscape  = text.Pattern(`\\(.)`)
)

// setting is one line of a config file. Its key is "section.name" or
// "section.subsection.name", in lower case but for the subsection.
type setting struct{ key, value string }

func parse(path, text string) ([]setting, error) {
	var settings []setting
	section, rest := "", text
	for {
		rest = strings.TrimLeft(rest, " \t\r\n")
		if rest == "" {
			return settings, nil
		}
		if rest[0] == '#' || rest[0] == ';' {
			_, rest, _ = strings.Cut(rest, "\n")
			continue
		}
		if m := configSection().FindStringSubmatch(rest); m != nil {
			section, rest = strings.ToLower(m[1])+".", rest[len(m[0]):]
			if strings.HasSuffix(m[0], `"]`) {
				section += configEscape().ReplaceAllString(m[2], "$1") + "."
			}
			continue
		}
		s, after, ok := parseSetting(rest)
		if !ok {
			line := 1 + strings.Count(text[:len(text)-len(rest)], "\n")
			return nil, fmt.Errorf("%s:%d: git cannot read this line; correct or remove it", path, line)
		}
		settings, rest = append(settings, setting{section + s.key, s.value}), after
	}
}

func parseSetting(text string) (s setting, rest string, ok bool) {
	m := configName().FindStringSubmatch(text)
	if m == nil {
		return s, "", false
	}
	s, rest, ok = setting{strings.ToLower(m[1]), "true"}, text[len(m[0]):], true
	if m[2] == "=" {
		s.value, rest, ok = parseValue(rest)
	}
	return s, rest, ok
}

func parseValue(text string) (value, rest string, ok bool) {
	var out []byte
	kept, quoted, i := 0, false, 0 // out[kept:] is unquoted white space
	for ; i < len(text) && text[i] != '\n'; i++ {
		c := text[i]
		if !quoted && (c == '#' || c == ';') {
			break
		}
		switch {
		case !quoted && (c == ' ' || c == '\t' || c == '\r'):
			if len(out) > 0 {
				out = append(out, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c != '\\':
			out = append(out, c)
		case i+1 == len(text) || text[i+1] == '\n':
			i++
		default:
			i++
			escape := strings.IndexByte(`ntb"\`, text[i])
			if escape < 0 {
				return "", "", false
			}
			out = append(out, "\n\t\b\"\\"[escape])
		}
		kept = len(out)
	}
	return string(out[:kept]), text[min(i, len(text)):], !quoted
}
