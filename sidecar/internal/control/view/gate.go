package view

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

// containerEngine matches the sockets and ports that control Docker and its like.
var containerEngine = regexp.MustCompile(`(?i)(docker|podman|containerd|crio|colima|orbstack).*\.sock$|^237[56]$`)

var opens = map[string]string{
	rules.GrantHost:   "reach the host %s, and send it anything that they can read",
	rules.GrantPort:   "reach this machine's server on port %s",
	rules.GrantRead:   "read %s, with any credentials in it",
	rules.GrantWrite:  "change or delete anything in %s, which no checkpoint holds",
	rules.GrantSocket: "use the socket %s, and so all that its server does",
	rules.GrantEnv:    "read the value of $%s",
}

// shownPushed is how many of a push's commits have a line each, so that the action stays in sight.
const shownPushed = 5

func pushFacts(push protocol.Push) []protocol.Line {
	remote := words.OnOneLine(push.Remote)
	switch {
	case push.Unknown:
		return nonZero(urgent("AutoDev cannot tell beforehand which commits this would push."))
	case push.CommitCount == 0:
		return nonZero(plain("It pushes no commit that %s lacked when last fetched.", remote))
	}
	shown := linesOf(push.Commits[:min(len(push.Commits), shownPushed)], commitLine)
	facts := append(nonZero(plain("It pushes %s to %s:", words.Count(push.CommitCount, "commit"), remote)), shown...)
	var paths []string
	for _, file := range push.Files {
		paths = append(paths, words.OnOneLine(file.Path)+when(file.Kind == protocol.Deleted, " (deleted)"))
	}
	return append(facts, nonZero(
		when(push.CommitCount > len(shown), plain("… and %d more", push.CommitCount-len(shown))),
		when(len(paths) > 0, plain("In %s: %s%s", words.Count(push.FileCount, "file"), strings.Join(paths, ", "), when(push.FileCount > len(paths), ", …"))),
	)...)
}

// An action of more lines or characters than these may not be in sight as a whole.
const (
	glanceLines = 3
	glanceChars = 200
)

// Glance is an action on one line, with its blank space closed up. Blank space
// could otherwise push a part of it out of sight.
func Glance(action string) string {
	var lines []string
	for line := range strings.Lines(words.Exact(action)) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return words.Cut(strings.Join(nonZero(lines...), " ⏎ "), glanceChars)
}

// LongAction is the warning for an action that takes more than a glance, or else empty.
func LongAction(action string) string {
	lines, chars := strings.Count(action, "\n")+1, utf8.RuneCountInString(action)
	return when(lines > glanceLines || chars > glanceChars,
		fmt.Sprintf("The action has %s and %s, so read all of it first.", words.Count(lines, "line"), words.Count(chars, "character")))
}

// gateFacts says what approving a gate would do, beyond what its action shows.
func gateFacts(gate protocol.Need) (facts []protocol.Line) {
	if warning := LongAction(gate.Action); warning != "" {
		facts = append(facts, urgent("%s In short: %s", warning, Glance(gate.Action)))
	}
	return append(facts, gateEffects(gate)...)
}

func gateEffects(gate protocol.Need) (facts []protocol.Line) {
	if grant, ok := rules.GrantIn(gate.Action); ok {
		facts = append(facts, plain("For the rest of the run, agents and checks could "+opens[grant.Kind]+".", grant.Value))
		if containerEngine.MatchString(grant.Value) {
			facts = append(facts, urgent("Granting Docker grants the whole machine: a container can read and write every file on it."))
		}
		return facts
	}
	for _, push := range gate.Pushes {
		facts = append(facts, pushFacts(push)...)
	}
	if gate.Confined {
		facts = append(facts, faint("A command that you approve runs outside the sandbox, with your credentials."))
	}
	if len(gate.Edited) > 0 {
		facts = append(facts, urgent("It runs what this run has changed, so read that first: %s", strings.Join(gate.Edited, ", ")))
	}
	return facts
}
