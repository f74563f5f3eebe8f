package project

import (
	"path"
	"regexp"
	"slices"
	"strings"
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

// Complete suggests what could be typed at a byte offset in a file that need not parse.
func (p Project) Complete(name, text string, offset int) Completion {
	switch {
	case len(text) > maxFileBytes || name == GoalFile:
		return Completion{}
	case name == ConfigFile:
		return completeConfig(text, offset, p.names())
	}
	return completeSettings(text, offset, p.names())
}

// names are the values that depend on the project and the machine.
type names struct{ participants, accounts []string }

// names leaves out whatever cannot be read.
func (p Project) names() (known names) {
	files, _ := p.participantFiles()
	for _, file := range files {
		known.participants = append(known.participants, canonicalName(strings.TrimSuffix(path.Base(file), path.Ext(file))))
	}
	settings, _ := ReadSettings(p.Home())
	for _, account := range settings.Accounts {
		known.accounts = append(known.accounts, account.Name)
	}
	for _, defaultLogin := range StandardProviders() {
		if !slices.Contains(known.accounts, string(defaultLogin)) {
			known.accounts = append(known.accounts, string(defaultLogin))
		}
	}
	return known
}

// settingAbout and settingValues describe those of participantKeys that have more than a name.
func settingAbout(key string) string {
	return map[string]string{
		"provider": "The kind of agent program.",
		"model":    "The model, as the provider names it.",
		"effort":   "How hard the model reasons, as the provider names it.",
		"writes":   "`false` lets it read and run, but not edit.",
		"lead":     "`true` makes it the lead of a swarm.",
		"only":     "`swarm` leaves it out of every run that is not begun with --swarm.",
		"browser":  "`true` gives it browser tools.",
		"account":  "The account that it starts on, from `autodev accounts list`.",
		"command":  "The program and its arguments, in place of the one on PATH.",
	}[key]
}

func settingValues(key string, known names) []string {
	return map[string][]string{"provider": providers(), "account": known.accounts, "writes": {"true", "false"}, "browser": {"true", "false"}, "lead": {"true", "false"}, "only": {"swarm"}}[key]
}

var (
	fence       = regexp.MustCompile(`(?m)^---[ \t]*$`)
	settingLine = regexp.MustCompile(`^(\w*)(:[ \t]*)?([\w.-]*)`)
)

func completeSettings(text string, offset int, known names) Completion {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	fences := append(fence.FindAllStringIndex(text, 2), []int{len(text) + 1})
	if len(fences) < 2 || start <= fences[0][0] || start >= fences[1][0] || strings.TrimSpace(text[:fences[0][0]]) != "" {
		return Completion{}
	}
	parts := settingLine.FindStringSubmatch(text[start:])
	key, colon := parts[1], parts[2]
	completion := Completion{Start: start, End: start + len(key)}
	switch {
	case offset <= completion.End:
		others := strings.ToLower(text[:start] + text[completion.End:min(fences[1][0], len(text))])
		for _, name := range slices.DeleteFunc(participantKeys(), func(name string) bool { return strings.Contains(others, "\n"+name+":") }) {
			suggestion := Suggestion{Label: name, Text: name, About: settingAbout(name), IsKey: true}
			if colon == "" {
				suggestion.Text += ": "
			}
			completion.Suggestions = append(completion.Suggestions, suggestion)
		}
	case colon != "" && offset <= start+len(parts[0]):
		completion = Completion{Start: min(completion.End+len(colon), offset), End: start + len(parts[0])}
		for _, value := range settingValues(strings.ToLower(key), known) {
			suggestion := Suggestion{Label: value, Text: value}
			if text[completion.Start-1] == ':' {
				suggestion.Text = " " + value
			}
			completion.Suggestions = append(completion.Suggestions, suggestion)
		}
	}
	return completion
}
