package gate

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// typed is a node's own text. The bounds are clamped because a here-document
// or an escape inside backquotes can shift the parser's offsets.
func typed(source string, node syntax.Node) string {
	end := min(int(node.End().Offset()), len(source))
	return source[min(int(node.Pos().Offset()), end):end]
}

// unquote removes a word's quotes and escapes. What the shell would expand
// stays as typed, and known is then false.
func unquote(source string, word *syntax.Word) (text string, known bool) {
	var out strings.Builder
	known = true
	var add func(parts []syntax.WordPart, inQuotes bool)
	add = func(parts []syntax.WordPart, inQuotes bool) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				out.WriteString(unescape(part.Value, inQuotes))
			case *syntax.DblQuoted:
				add(part.Parts, true)
			case *syntax.SglQuoted:
				out.WriteString(part.Value)
				// $'\n' and its kin can spell anything.
				known = known && (!part.Dollar || !strings.Contains(part.Value, `\`))
			default:
				out.WriteString(typed(source, part))
				known = false
			}
		}
	}
	add(word.Parts, false)
	return out.String(), known
}

func unescape(text string, inQuotes bool) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!inQuotes || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
