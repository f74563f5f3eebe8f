package ignore

import "strings"

// MatchGlob matches a slash-separated path as git's wildmatch does: byte by
// byte, with only "**" crossing a slash. go-git's matcher differs from git's.
func MatchGlob(pattern, text string, foldCase bool) bool {
	if foldCase {
		pattern, text = LowerASCII(pattern), LowerASCII(text)
	}
	return matchFrom(pattern, 0, text) == matched
}

// outcome tells an enclosing star whether taking more text can help, which
// keeps matching from going exponential.
type outcome int

const (
	matched outcome = iota
	mismatched
	needsDoubleStar
	hopeless
)

func matchFrom(pattern string, p int, text string) outcome {
	for ; p < len(pattern); p, text = p+1, text[1:] {
		if pattern[p] == '*' {
			return matchStars(pattern, p, text)
		}
		if text == "" {
			return hopeless
		}
		var ok bool
		switch pattern[p] {
		case '?':
			ok = text[0] != '/'
		case '[':
			if ok, p = matchSet(pattern, p+1, text[0]); p < 0 {
				return hopeless
			}
		case '\\':
			p++
			ok = p < len(pattern) && pattern[p] == text[0]
		default:
			ok = pattern[p] == text[0]
		}
		if !ok {
			return mismatched
		}
	}
	if text != "" {
		return mismatched
	}
	return matched
}

func matchStars(pattern string, start int, text string) outcome {
	rest := strings.TrimLeft(pattern[start:], "*")
	end := len(pattern) - len(rest)
	double := end-start > 1 && (start == 0 || pattern[start-1] == '/') &&
		(rest == "" || rest[0] == '/' || strings.HasPrefix(rest, `\/`))
	if double && strings.HasPrefix(rest, "/") {
		// Any number of whole folders, or none.
		for more := true; more; _, text, more = strings.Cut(text, "/") {
			if result := matchFrom(pattern, end+1, text); result == matched || result == hopeless {
				return result
			}
		}
		return hopeless
	}
	for ; ; text = text[1:] {
		result := matchFrom(pattern, end, text)
		switch {
		case result == matched, result == hopeless, result == needsDoubleStar && !double:
			return result
		case text == "":
			return hopeless
		case text[0] == '/' && !double:
			return needsDoubleStar
		}
	}
}

// matchSet matches c against the set that starts at p, just after its "[". It
// returns the place of the closing "]", or -1 if the set is malformed.
func matchSet(pattern string, p int, c byte) (found bool, end int) {
	negated := p < len(pattern) && (pattern[p] == '!' || pattern[p] == '^')
	if negated {
		p++
	}
	var low byte // the member that a "-" would start a range from
	for first := p; p < len(pattern); p++ {
		if pattern[p] == ']' && p > first {
			return found != negated && c != '/', p
		}
		if name, ok := className(pattern[p:]); ok {
			ranges := classRanges(name)
			if ranges == "" {
				return false, -1
			}
			found, low, p = found || inRanges(ranges, c), 0, p+len(name)+len("[::]")-1
			continue
		}
		isRange := pattern[p] == '-' && low != 0 && p+1 < len(pattern) && pattern[p+1] != ']'
		if isRange {
			p++
		}
		if pattern[p] == '\\' && p+1 < len(pattern) {
			p++
		}
		if isRange {
			found, low = found || low <= c && c <= pattern[p], 0
		} else {
			found, low = found || c == pattern[p], pattern[p]
		}
	}
	return false, -1
}

// className returns the name in a leading "[:name:]".
func className(text string) (string, bool) {
	rest, opens := strings.CutPrefix(text, "[:")
	inside, _, closes := strings.Cut(rest, "]")
	name, isClass := strings.CutSuffix(inside, ":")
	return name, opens && closes && isClass
}

// classRanges gives a class as pairs of first and last bytes.
func classRanges(name string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f",
		"digit": "09", "graph": "!~", "lower": "az", "print": " ~",
		"punct": "!/:@[`{~", "space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
	}[name]
}

func inRanges(ranges string, c byte) bool {
	for i := 0; i < len(ranges); i += 2 {
		if ranges[i] <= c && c <= ranges[i+1] {
			return true
		}
	}
	return false
}

// LowerASCII folds case as git does: other letters are left alone.
func LowerASCII(text string) string {
	out := []byte(text)
	for i, c := range out {
		if 'A' <= c && c <= 'Z' {
			out[i] = c + 'a' - 'A'
		}
	}
	return string(out)
}
