package config

import (
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
)

// efforts are those that the providers' tested versions take. The other providers' depend on the model.
var efforts = map[protocol.Provider][]string{
	protocol.Claude: {"low", "medium", "high", "xhigh", "max"},
	protocol.Codex:  {"none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"},
}

// Mistake is a value that parses, but names nothing that a run could use.
type Mistake struct {
	// Participant is empty for a key of config.json.
	Participant string
	// Key has the value, which is at Item if the key is a list in config.json.
	Key  string
	Item int
	// Message says what is wrong and the likely fix.
	Message string
	// Doubtful means that it may be right after all, as an effort that a newer provider has.
	Doubtful bool
}

// IsSlip reports whether the value is wrong on any machine, whatever is installed or declared there.
func (m Mistake) IsSlip() bool { return !m.Doubtful && (m.Key == "effort" || m.Key == "succession") }

// EffortMistakes lists the efforts that their providers are not known to take.
func EffortMistakes(team protocol.Team) (mistakes []Mistake) {
	for _, p := range team.Participants {
		known, isListed := efforts[p.Provider]
		if !isListed {
			known = efforts[protocol.Codex]
		}
		isSlip := nearest(p.Effort, known) != ""
		if p.Effort == "" || p.Provider == protocol.Command || slices.Contains(known, p.Effort) || !isListed && !isSlip {
			continue
		}
		mistakes = append(mistakes, Mistake{Participant: p.Name, Key: "effort", Message: unknown("effort", p.Effort, known), Doubtful: !isListed || !isSlip})
	}
	return mistakes
}

// SuccessorMistakes lists the names in succession that are neither participants, accounts nor tasks.
// A plan may yet give a task any name, so only a slip for a participant's is beyond doubt.
func SuccessorMistakes(team protocol.Team, isAccount func(name string) bool, tasks []string) (mistakes []Mistake) {
	var names []string
	for _, p := range team.Participants {
		names = append(names, p.Name)
	}
	for i, typed := range team.Config.Succession {
		name := AccountName(typed)
		mistake := Mistake{Key: "succession", Item: i, Message: unknown("successor", typed, names), Doubtful: nearest(name, names) == ""}
		switch {
		case slices.Contains(names, name), slices.Contains(tasks, name), strings.HasPrefix(typed, "@") && isAccount(name):
			continue
		case strings.HasPrefix(typed, "@"):
			mistake.Message, mistake.Doubtful = fmt.Sprintf(`the successor %.60q is no account of this team; correct it, or add it to "pool"`, typed), false
		case isAccount(name):
			mistake.Message = unknown("successor", typed, []string{"@" + name})
		}
		mistakes = append(mistakes, mistake)
	}
	return mistakes
}

// In places a mistake in the text of its file.
func (m Mistake) In(file, text string) *Problem {
	problem := &Problem{File: file, Message: m.Message, Doubtful: m.Doubtful}
	if m.Participant == "" {
		var config protocol.Config
		r := readJSON(file, text, "the config", &config)
		if list := map[string][]string{"pool": config.Pool, "succession": config.Succession}[m.Key]; m.Item < len(list) {
			problem.Line, problem.Column = r.place(r.offsets[&list[m.Item]])
		}
		return problem
	}
	for i, line := range strings.Split(text, "\n") {
		if key, _, _ := strings.Cut(line, ":"); strings.EqualFold(strings.TrimSpace(key), m.Key) {
			problem.Line = i + 1
			break
		}
	}
	return problem
}
