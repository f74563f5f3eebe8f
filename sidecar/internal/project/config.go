package project

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"autodev/shared/protocol"
)

// configReader fills a Config from config.json, and notes each fault with its place.
type configReader struct {
	text string
	// offsets holds where each value that was read starts, by its address.
	offsets  map[any]int
	problems []error
}

func parseConfig(text string, participants []string) (protocol.Config, []error) {
	config := protocol.DefaultConfig()
	// The newline ends a comment on the last line.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		if onlyComments(text) {
			return config, nil
		}
		return config, []error{syntaxProblem(text, err)}
	}
	r := configReader{text: text, offsets: map[any]int{}}
	r.object(root, "the config", ConfigKeys(), reflect.ValueOf(&config).Elem())
	r.distinctChecks(config.Checks)
	for i, name := range config.Pool {
		config.Pool[i] = AccountName(name)
	}
	config.Auditor = canonicalName(config.Auditor)
	if config.Auditor != "" && len(participants) > 0 && !slices.Contains(participants, config.Auditor) {
		r.failf(r.offsets[&config.Auditor], "%s", unknown(keyAuditor, config.Auditor, participants))
	}
	return config, r.problems
}

func onlyComments(text string) bool {
	_, err := hujson.Parse([]byte(text + "\n{}"))
	return err == nil
}

var syntaxError = regexp.MustCompile(`(?s)^hujson: line (\d+), column (\d+): (.*)`)

func syntaxProblem(text string, err error) error {
	parts := syntaxError.FindStringSubmatch(err.Error())
	if parts == nil {
		return problemf(ConfigFile, 0, "is not valid JSON: %v", err)
	}
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	number, _ := strconv.Atoi(parts[1])
	column, _ := strconv.Atoi(parts[2])
	number = min(number, len(lines))
	line, cause := lines[number-1], parts[3]
	start := min(column-1, len(line))
	problem := problemf(ConfigFile, number, "not valid JSON: %.100s (%s)", cause, syntaxFix(cause, line[start:]))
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

func (r *configReader) failf(offset int, format string, args ...any) {
	if len(r.problems) == maxProblems {
		return
	}
	before := r.text[:offset]
	problem := problemf(ConfigFile, strings.Count(before, "\n")+1, format, args...)
	problem.Column = utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	r.problems = append(r.problems, problem)
}

func (r *configReader) mismatch(value hujson.Value, what, want string) {
	got := "a list"
	switch value := value.Value.(type) {
	case *hujson.Object:
		got = "an object"
	case hujson.Literal:
		got = fmt.Sprintf("%.60s", []byte(value))
	}
	r.failf(value.StartOffset, "%s must be %s, not %s", what, want, got)
}

func (r *configReader) object(value hujson.Value, what string, keys []Key, into reflect.Value) {
	object, ok := value.Value.(*hujson.Object)
	if !ok {
		r.mismatch(value, what, "an object in { }")
		return
	}
	var names []string
	for _, key := range keys {
		names = append(names, key.Name)
	}
	seen := map[string]bool{}
	for _, member := range object.Members {
		name, _ := member.Name.Value.(hujson.Literal)
		i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name.String()) })
		switch {
		case i < 0:
			r.failf(member.Name.StartOffset, "%s", unknown("key", name.String(), names))
		case seen[names[i]]:
			r.failf(member.Name.StartOffset, "%q is set twice; remove one", names[i])
		default:
			seen[names[i]] = true
			// null asks for the default.
			if member.Value.Value.Kind() != 'n' || keys[i].Required {
				r.value(member.Value, strconv.Quote(names[i]), keys[i], field(into, names[i]))
			}
		}
	}
	for _, key := range keys {
		if key.Required && !seen[key.Name] {
			r.failf(value.StartOffset, "%s needs a %q", what, key.Name)
		}
	}
}

// field finds the field of a struct that has this JSON name.
func field(of reflect.Value, name string) reflect.Value {
	for info, value := range of.Fields() {
		if tag, _, _ := strings.Cut(info.Tag.Get("json"), ","); tag == name {
			return value
		}
	}
	return reflect.Value{}
}

func (r *configReader) value(value hujson.Value, what string, key Key, into reflect.Value) {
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

func (r *configReader) list(value hujson.Value, what string, key Key, into reflect.Value) {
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

func (r *configReader) number(value hujson.Value, what string, key Key, into reflect.Value) {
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

func (k Key) readString(text string) (string, error) {
	if k.Required && strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("%q has a blank value; fill it in or remove it", k.Name)
	}
	if k.Choices != nil {
		if choice := strings.ToLower(strings.TrimSpace(text)); slices.Contains(k.Choices, choice) {
			return choice, nil
		}
		return "", errors.New(unknown(k.Name, text, k.Choices))
	}
	if k.vet != nil {
		if err := k.vet(text); err != nil {
			return "", fmt.Errorf("%q %w", k.Name, err)
		}
	}
	return text, nil
}

// distinctChecks ignores case, as some file systems do for the checks' logs.
func (r *configReader) distinctChecks(checks []protocol.Check) {
	seen := map[string]bool{}
	for i, check := range checks {
		name := canonicalName(check.Name)
		if name != "" && seen[name] {
			r.failf(r.offsets[&checks[i].Name], "two checks are named %.60q; rename one", check.Name)
		}
		seen[name] = true
	}
}
