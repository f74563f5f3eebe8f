package complete

import (
	"reflect"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/text"
)

// jsonToken matches a comment, a string, a word or a mark. Whatever is still
// being typed need not be closed, which no JSON parser allows.
var jsonToken = text.Pattern(`//.*|/\*(?s:.*?)(?:\*/|\z)|"(?:[^"\\\n]|\\.)*"?|[\w.+-]+|[{}\[\]:,]`)

// scope is an object or a list that is open.
type scope struct {
	// of is the key whose value this is.
	of     config.Key
	isList bool
	// set holds an object's keys so far, and current the one whose value comes next.
	set     []string
	current string
	inValue bool
}

// key is the one whose value, or item, comes next. It is zero if that is not known.
func (s *scope) key() config.Key {
	if s.isList {
		return s.of
	}
	key, _ := config.Find(s.of.Keys, s.current)
	return key
}

func completeConfig(text string, offset int, known names) Completion {
	completion := Completion{Start: offset, End: offset}
	// The file is read as the one item of a list.
	stack := []*scope{{of: config.Key{Keys: config.Keys[protocol.Config]()}, isList: true}}
	var here *scope
	var atCursor scope
	for _, at := range append(jsonToken().FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		token, top := text[at[0]:at[1]], stack[len(stack)-1]
		isWord := token != "" && !strings.Contains("{}[]:,", token[:1])
		isUnder := isWord && at[0] < offset && offset <= at[1]
		if here == nil && (isUnder || offset <= at[0]) {
			here, atCursor = top, *top
		}
		switch {
		case token == "":
		case token[0] == '/' && isUnder:
			return Completion{}
		case token[0] == '/':
		case isUnder:
			completion.Start, completion.End = at[0], at[1]
			if len(token) == 1 || !strings.HasSuffix(token, `"`) {
				completion.End = offset // an open string runs on over what follows
			}
		case token == "{" || token == "[":
			stack = append(stack, &scope{of: top.key(), isList: token == "["})
		case (token == "}" || token == "]") && len(stack) > 1:
			stack = stack[:len(stack)-1]
		case token == ":" || token == ",":
			top.inValue = token == ":"
		case top.inValue:
			top.current = ""
		default:
			top.current = strings.Trim(token, `"`)
			top.set = append(top.set, strings.ToLower(top.current))
		}
	}
	switch key := atCursor.key(); {
	case !atCursor.isList && !atCursor.inValue:
		isSet := func(name string) bool { return slices.Contains(here.set, strings.ToLower(name)) }
		completion.Suggestions = suggestKeys(here.of.Keys, isSet, "%q", strings.HasPrefix(strings.TrimSpace(text[completion.End:]), ":"))
	case atCursor.isList != (key.Kind() == reflect.Slice): // A list's items are offered only inside its brackets.
	case key.Kind() == reflect.Bool:
		completion.Suggestions = known.suggestValues(key, "%s")
	default:
		completion.Suggestions = known.suggestValues(key, "%q")
	}
	return completion
}
