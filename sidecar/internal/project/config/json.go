package config

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"autodev/sidecar/internal/text"
)

// jsonReader fills a value from a JSON file, and notes each fault with its place.
type jsonReader struct {
	file, text string
	// offsets holds where each value that was read starts, by its address.
	offsets  map[any]int
	problems []error
}

// readJSON reads the file's text into the struct that into points to, which is called what in messages.
func readJSON(file, text, what string, into any) *jsonReader {
	root, text, err := ParseJSON(file, text)
	r := &jsonReader{file: file, text: text, offsets: map[any]int{}}
	if err != nil {
		r.problems = []error{err}
		return r
	}
	value := reflect.ValueOf(into).Elem()
	r.object(root, what, keysOf(value.Type()), value)
	return r
}

// ParseJSON parses JSON that may have comments and trailing commas. A file with
// nothing but comments gets an empty object, so it also returns the text that it parsed.
func ParseJSON(file, text string) (root hujson.Value, parsed string, err error) {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n" // It ends a comment on the last line.
	}
	if root, err = hujson.Parse([]byte(text)); err == nil {
		return root, text, nil
	}
	const empty = "{\n}\n"
	if root, stillErr := hujson.Parse([]byte(text + empty)); stillErr == nil {
		return root, text + empty, nil
	}
	return root, text, syntaxProblem(file, text, err)
}

var syntaxError = text.Pattern(`(?s)^hujson: line (\d+), column (\d+): (.*)`)

func syntaxProblem(file, text string, err error) error {
	parts := syntaxError().FindStringSubmatch(err.Error())
	if parts == nil {
		return Problemf(file, 0, "is not valid JSON: %v", err)
	}
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	number, _ := strconv.Atoi(parts[1])
	column, _ := strconv.Atoi(parts[2])
	number = min(number, len(lines))
	line, cause := lines[number-1], parts[3]
	start := min(column-1, len(line))
	problem := Problemf(file, number, "not valid JSON: %.100s (%s)", cause, syntaxFix(cause, line[start:]))
	problem.Column = utf8.RuneCountInString(line[:start]) + 1
	return problem
}

// syntaxFix guesses at the fix from the parser's complaint and the text that drew it.
func syntaxFix(cause, rest string) string {
	next, _ := utf8.DecodeRuneInString(rest)
	switch {
	case strings.Contains(cause, "EOF"):
		return "is a closing quote, bracket or brace missing?"
	case strings.HasPrefix(rest, "```"):
		return "remove the lines of the Markdown fence"
	case next == '#':
		return "comments start with //"
	case next == '\u00a0':
		return "replace the no-break space with a plain one"
	case strings.Contains(cause, "expecting ','"):
		return "is a comma missing before this?"
	case strings.Contains(cause, "invalid literal") && next == '"':
		return `a string ends on its own line, and a backslash in it is written \\`
	}
	return `keys and text go in straight double quotes, as in {"gateMode": "auto", "checkpoints": true}`
}

func (r *jsonReader) failf(offset int, format string, args ...any) {
	if len(r.problems) == MaxProblems {
		return
	}
	problem := Problemf(r.file, 0, format, args...)
	problem.Line, problem.Column = r.place(offset)
	r.problems = append(r.problems, problem)
}

func (r *jsonReader) place(offset int) (line, column int) {
	before := r.text[:offset]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
}

func (r *jsonReader) mismatch(value hujson.Value, what, want string) {
	got := "a list"
	switch value := value.Value.(type) {
	case *hujson.Object:
		got = "an object"
	case hujson.Literal:
		got = fmt.Sprintf("%.60s", []byte(value))
	}
	r.failf(value.StartOffset, "%s must be %s, not %s", what, want, got)
}

func (r *jsonReader) object(value hujson.Value, what string, keys []Key, into reflect.Value) {
	object, ok := value.Value.(*hujson.Object)
	if !ok {
		r.mismatch(value, what, "an object in { }")
		return
	}
	seen := map[string]bool{}
	for _, member := range object.Members {
		name, _ := member.Name.Value.(hujson.Literal)
		switch key, err := Find(keys, name.String()); {
		case err != nil:
			r.failf(member.Name.StartOffset, "%v", err)
		case seen[key.Name]:
			r.failf(member.Name.StartOffset, "%q is set twice; remove one", key.Name)
		default:
			seen[key.Name] = true
			// null asks for the default.
			if member.Value.Value.Kind() != 'n' || key.Required {
				r.value(member.Value, strconv.Quote(key.Name), key, into.FieldByIndex(key.Field.Index))
			}
		}
	}
	for _, key := range keys {
		if key.Required && !seen[key.Name] {
			r.failf(value.StartOffset, "%s needs a %q", what, key.Name)
		}
	}
}

func (r *jsonReader) value(value hujson.Value, what string, key Key, into reflect.Value) {
	r.offsets[into.Addr().Interface()] = value.StartOffset
	literal, _ := value.Value.(hujson.Literal)
	switch kind := into.Kind(); {
	case kind == reflect.Struct:
		r.object(value, what, key.Keys, into)
	case kind == reflect.Slice:
		r.list(value, what, key, into)
	case kind == reflect.String && literal.Kind() == '"':
		text, err := key.readString(literal.String())
		if err != nil {
			r.failf(value.StartOffset, "%v", err)
		}
		into.SetString(text)
	case key.Off != "" && literal.Kind() == 't':
	case key.Off != "" && literal.Kind() == 'f':
		into.SetString(key.Off)
	case kind == reflect.String:
		r.mismatch(value, what, "text in double quotes")
	case kind == reflect.Bool && (literal.Kind() == 't' || literal.Kind() == 'f'):
		into.SetBool(literal.Bool())
	case kind == reflect.Bool:
		r.mismatch(value, what, "true or false")
	default:
		r.number(value, what, key, into)
	}
}

func (r *jsonReader) list(value hujson.Value, what string, key Key, into reflect.Value) {
	array, ok := value.Value.(*hujson.Array)
	if !ok {
		r.mismatch(value, what, "a list in [ ]")
		return
	}
	into.Grow(len(array.Elements))
	into.SetLen(len(array.Elements))
	// A blank pattern would match every gate.
	key.Required = true
	for i, element := range array.Elements {
		r.value(element, "each item of "+what, key, into.Index(i))
	}
}

func (r *jsonReader) number(value hujson.Value, what string, key Key, into reflect.Value) {
	literal, _ := value.Value.(hujson.Literal)
	n, err := strconv.ParseFloat(string(literal), 64)
	sort := "a number"
	if into.CanInt() {
		sort = "a whole number"
	}
	switch {
	case errors.Is(err, strconv.ErrSyntax), into.CanInt() && n != math.Trunc(n):
		r.mismatch(value, what, sort)
	case n < key.Min:
		r.mismatch(value, what, "at least "+strconv.FormatFloat(key.Min, 'f', -1, 64))
	case n > key.Max:
		r.mismatch(value, what, "at most "+strconv.FormatFloat(key.Max, 'f', -1, 64))
	case into.CanInt():
		into.SetInt(int64(n))
	default:
		into.SetFloat(n)
	}
}
