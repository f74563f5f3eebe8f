// Package complete suggests keys and values to an editor, in config.json and in a participant's file.
package complete

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/project/settings"
	"autodev/sidecar/internal/text"
)

// Completion is what could take the place of a file's bytes from Start to End.
type Completion struct {
	Start, End  int
	Suggestions []Suggestion
}

// Suggestion is a key or a value. Label names it, and Text is what to type.
type Suggestion struct {
	Label, Text, About string
	IsKey              bool
}

// At suggests what could be typed at a byte offset in a file that need not parse.
func At(p project.Project, name, text string, offset int) Completion {
	switch {
	case len(text) > config.MaxFileBytes || name == project.GoalFile:
		return Completion{}
	case name == project.ConfigFile:
		return completeConfig(text, offset, namesIn(p))
	}
	return completeSettings(text, offset, namesIn(p))
}

// names are the values that depend on the project and the machine.
type names struct{ participants, accounts []string }

// namesIn leaves out whatever cannot be read.
func namesIn(p project.Project) (known names) {
	files, _ := p.ParticipantFiles()
	for _, file := range files {
		known.participants = append(known.participants, config.ParticipantName(file))
	}
	machine, _ := settings.Read(p.Home())
	for _, account := range machine.Accounts {
		known.accounts = append(known.accounts, account.Name)
	}
	for _, defaultLogin := range config.StandardProviders() {
		if !slices.Contains(known.accounts, string(defaultLogin)) {
			known.accounts = append(known.accounts, string(defaultLogin))
		}
	}
	return known
}

// suggestValues lists what a key, or each item of its list, could be set to. Each is typed in format.
func (known names) suggestValues(key config.Key, format string) (list []Suggestion) {
	values := key.Choices
	switch valid := key.Field.Tag.Get("valid"); {
	case valid == "participant":
		values = known.participants
	case valid == "account":
		values = known.accounts
	case key.Kind() == reflect.Bool && len(values) == 0:
		values = []string{"true", "false"}
	}
	for _, value := range values {
		list = append(list, Suggestion{Label: value, Text: fmt.Sprintf(format, value)})
	}
	return list
}

// suggestKeys lists those that are not set yet. Each is typed in format, and then a colon unless one follows.
func suggestKeys(keys []config.Key, isSet func(name string) bool, format string, hasColon bool) (list []Suggestion) {
	if !hasColon {
		format += ": "
	}
	for _, key := range keys {
		if !isSet(key.Name) {
			list = append(list, Suggestion{Label: key.Name, Text: fmt.Sprintf(format, key.Name), About: key.About(), IsKey: true})
		}
	}
	return list
}

var (
	fence       = text.Pattern(`(?m)^---[ \t]*$`)
	settingLine = text.Pattern(`^(\w*)(:[ \t]*)?([\w.-]*)`)
)

func completeSettings(text string, offset int, known names) Completion {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	fences := append(fence().FindAllStringIndex(text, 2), []int{len(text) + 1})
	if len(fences) < 2 || start <= fences[0][0] || start >= fences[1][0] || strings.TrimSpace(text[:fences[0][0]]) != "" {
		return Completion{}
	}
	parts := settingLine().FindStringSubmatch(text[start:])
	key, colon := parts[1], parts[2]
	keys := config.Keys[protocol.Participant]()
	completion := Completion{Start: start, End: start + len(key)}
	switch {
	case offset <= completion.End:
		others := strings.ToLower(text[:start] + text[completion.End:min(fences[1][0], len(text))])
		isSet := func(name string) bool { return strings.Contains(others, "\n"+name+":") }
		completion.Suggestions = suggestKeys(keys, isSet, "%s", colon != "")
	case colon != "" && offset <= start+len(parts[0]):
		completion = Completion{Start: min(completion.End+len(colon), offset), End: start + len(parts[0])}
		typed, _ := config.Find(keys, key) // An unknown key has no values.
		format := "%s"
		if text[completion.Start-1] == ':' {
			format = " %s"
		}
		completion.Suggestions = known.suggestValues(typed, format)
	}
	return completion
}
