package project

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"autodev/shared/protocol"
)

// jsonToken matches a comment, a string, a word or a mark. Whatever is still
// being typed need not be closed, which no JSON parser allows.
var jsonToken = regexp.MustCompile(`//.*|/\*(?s:.*?)(?:\*/|\z)|"(?:[^"\\\n]|\\.)*"?|[\w.+-]+|[{}\[\]:,]`)

// scope is an object or a list that is open.
type scope struct {
	keys []Key
	// of is a value of the Go type that it is read into; invalid if that is unknown.
	of     reflect.Value
	isList bool
	// name is the key whose value this is.
	name string
	// set holds an object's keys so far, and current the one whose value comes next.
	set     []string
	current string
	inValue bool
}

// member describes the current key's value.
func (s *scope) member() (Key, reflect.Value) {
	i := slices.IndexFunc(s.keys, func(key Key) bool { return strings.EqualFold(key.Name, s.current) })
	if i < 0 || s.of.Kind() != reflect.Struct {
		return Key{}, reflect.Value{}
	}
	return s.keys[i], field(s.of, s.keys[i].Name)
}

func (s *scope) open(isList bool) *scope {
	if !s.isList {
		key, value := s.member()
		return &scope{keys: key.Keys, of: value, isList: isList, name: key.Name}
	}
	if s.of.Kind() != reflect.Slice {
		return &scope{isList: isList}
	}
	return &scope{keys: s.keys, of: reflect.Zero(s.of.Type().Elem()), isList: isList}
}

func completeConfig(text string, offset int, known names) Completion {
	completion := Completion{Start: offset, End: offset}
	// The file is read as the one item of a list.
	stack := []*scope{{keys: ConfigKeys(), of: reflect.ValueOf([]protocol.Config{}), isList: true}}
	var here *scope
	var atCursor scope
	for _, at := range append(jsonToken.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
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
			stack = append(stack, top.open(token == "["))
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
	switch {
	case atCursor.isList:
		completion.Suggestions = suggestValues(Key{Name: atCursor.name}, reflect.Value{}, known)
	case atCursor.inValue:
		key, value := atCursor.member()
		completion.Suggestions = suggestValues(key, value, known)
	default:
		completion.Suggestions = suggestKeys(here, strings.HasPrefix(strings.TrimSpace(text[completion.End:]), ":"))
	}
	return completion
}

func suggestKeys(object *scope, hasColon bool) (list []Suggestion) {
	for _, key := range object.keys {
		suggestion := Suggestion{Label: key.Name, Text: strconv.Quote(key.Name), About: key.About, IsKey: true}
		if !hasColon {
			suggestion.Text += ": "
		}
		if !slices.Contains(object.set, strings.ToLower(key.Name)) {
			list = append(list, suggestion)
		}
	}
	return list
}

func suggestValues(key Key, value reflect.Value, known names) (list []Suggestion) {
	if value.Kind() == reflect.Bool {
		return []Suggestion{{Label: "true", Text: "true"}, {Label: "false", Text: "false"}}
	}
	switch {
	case value.Kind() == reflect.Slice: // Its items are offered inside the brackets.
	case key.Name == keyAuditor:
		key.Choices = known.participants
	case key.Name == "pool":
		key.Choices = known.accounts
	}
	for _, choice := range key.Choices {
		list = append(list, Suggestion{Label: choice, Text: strconv.Quote(choice)})
	}
	return list
}
