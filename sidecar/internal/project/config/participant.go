package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

// maxFrontMatterBytes bounds the YAML parser's work, which nesting makes quadratic.
const maxFrontMatterBytes = 16 << 10

var frontMatter = text.Pattern(`(?ms)\A\s*^---[ \t]*\n(.*?)^---[ \t]*$`)

// ParseParticipant reads the text of a participant's file.
func ParseParticipant(file, text string) (protocol.Participant, []error) {
	name := ParticipantName(file)
	participant := protocol.Defaults[protocol.Participant]()
	participant.Name = name
	var problems []error
	switch {
	case slices.Contains([]string{protocol.User, protocol.System, protocol.Audit, "lead"}, name):
		problems = append(problems, Problemf(file, 0, "the name %q is reserved; rename the file", name))
	case !isSafeName(name):
		problems = append(problems, Problemf(file, 0, "a name is up to 40 letters, digits, - and _, and starts with a letter or digit; rename the file"))
	}

	at := frontMatter().FindStringSubmatchIndex(text)
	if at == nil && strings.HasPrefix(strings.TrimSpace(text), "---") {
		return participant, append(problems, Problemf(file, 1, "the settings are not closed; put a line of --- between them and the role"))
	}
	if at == nil {
		return participant, append(problems, Problemf(file, 1, `the file must start with its settings between two lines of ---, such as "provider: claude"`))
	}
	participant.Role = strings.TrimSpace(text[at[1]:])
	start, end := at[2], at[3]
	if end-start > maxFrontMatterBytes {
		return participant, append(problems, Problemf(file, 1, "the settings take %d bytes, over the limit of %s; the role goes after the second ---", end-start, words.Size(maxFrontMatterBytes)))
	}
	// The padding makes the parser's line numbers those of the file.
	settings := strings.Repeat("\n", strings.Count(text[:start], "\n")) + text[start:end]
	return participant, append(problems, readSettings(file, settings, &participant)...)
}

func readSettings(file, settings string, into *protocol.Participant) []error {
	pairs, err := parseFrontMatter(file, settings)
	if err != nil {
		return []error{err}
	}
	var problems []error
	seen := map[string]bool{}
	for _, pair := range pairs {
		key := strings.ToLower(pair.Key.GetToken().Value)
		err := readSetting(key, pair.Value, into)
		if seen[key] {
			err = fmt.Errorf("%.60q is set twice; remove one", key)
		}
		seen[key] = true
		if err != nil {
			place := pair.Key.GetToken().Position
			problem := Problemf(file, place.Line, "%v", err)
			problem.Column = place.Column
			problems = append(problems, problem)
		}
	}
	switch {
	case len(problems) > 0:
	case into.Provider == "":
		problems = append(problems, Problemf(file, 1, `there is no provider; add a line such as "provider: claude" (%s)`, words.Series(providers(), "or")))
	case into.Provider.NeedsCommand() && len(into.Command) == 0:
		problems = append(problems, Problemf(file, 1, `the provider %q needs a program; add a line such as "command: [./agent]"`, into.Provider))
	}
	return problems
}

func parseFrontMatter(file, settings string) ([]*ast.MappingValueNode, error) {
	const form = `each setting is a line such as "provider: claude", with a space after the colon`
	parsed, err := parser.ParseBytes([]byte(settings), 0, parser.AllowDuplicateMapKey())
	if err != nil {
		if cause, ok := errors.AsType[yaml.Error](err); ok && cause.GetToken() != nil {
			place := cause.GetToken().Position
			problem := Problemf(file, place.Line, "not valid YAML: %.100s (%s)", cause.GetMessage(), form)
			problem.Column = place.Column
			return nil, problem
		}
		return nil, Problemf(file, 1, "not valid YAML (%s)", form)
	}
	var pairs []*ast.MappingValueNode
	for _, doc := range parsed.Docs {
		switch body := doc.Body.(type) {
		case nil, *ast.CommentGroupNode:
		case *ast.MappingNode:
			pairs = append(pairs, body.Values...)
		default:
			return nil, Problemf(file, body.GetToken().Position.Line, form)
		}
	}
	return pairs, nil
}

func readSetting(name string, value ast.Node, participant *protocol.Participant) error {
	key, err := Find(Keys[protocol.Participant](), name)
	if err != nil {
		return err
	}
	into := reflect.ValueOf(participant).Elem().FieldByIndex(key.Field.Index)
	// A blank asks for the default, unless that would grant a right, such as to edit.
	if value.Type() == ast.NullType && key.Field.Tag.Get("default") != "true" {
		return nil
	}
	if name == "command" {
		participant.Command, err = readCommand(value)
		return err
	}
	text, ok := scalar(value)
	if text = strings.TrimSpace(text); !ok || vetOneLine(text) != nil {
		return fmt.Errorf("%q must be one value on one line", name)
	}
	if text, err = key.readString(text); err != nil {
		return err
	}
	switch {
	case into.Kind() == reflect.Bool && len(key.Choices) > 0:
		into.SetBool(true) // Its one choice turns it on.
	case into.Kind() == reflect.Bool:
		on, err := readSwitch(name, text)
		into.SetBool(on)
		return err
	case strings.HasPrefix(text, "-"):
		// These become arguments of the provider's program, where a dash would start a flag.
		return fmt.Errorf("%q cannot start with a dash", name)
	default:
		into.SetString(text)
	}
	return nil
}

func readSwitch(key, text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q must be true or false, not %.60q", key, text)
}

func readCommand(value ast.Node) ([]string, error) {
	errForm := errors.New(`"command" must list the program and then each argument, such as [./agent, --fast]`)
	items := []ast.Node{value}
	if list, ok := value.(*ast.SequenceNode); ok {
		items = list.Values
	} else if text, _ := scalar(value); strings.ContainsAny(text, " \t\n") {
		// A path with a space cannot be told from a program with an argument.
		return nil, errForm
	}
	var command []string
	for i, item := range items {
		text, ok := scalar(item)
		if !ok || i == 0 && text == "" {
			return nil, errForm
		}
		command = append(command, text)
	}
	return command, nil
}

// scalar returns a value as it was typed, so that "model: 4.10" keeps its zero.
func scalar(node ast.Node) (string, bool) {
	switch node := node.(type) {
	case *ast.LiteralNode:
		return node.Value.Value, true
	case *ast.AnchorNode, *ast.AliasNode, *ast.TagNode:
		return "", false
	case ast.ScalarNode:
		return node.GetToken().Value, true
	}
	return "", false
}
