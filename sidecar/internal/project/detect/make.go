package detect

import (
	"slices"
	"strings"

	"autodev/sidecar/internal/text"
)

// makeRule captures a rule's targets, its prerequisites and its recipe.
var makeRule = text.Pattern(`(?m)^([^\s#:=][^#:=\n]*)::?([^:=;\n]*)((?:;.*)?$(?:\n+\t.*|\n+#.*)*)`)

func (t tree) makeTests() guess {
	rules := makeRule().FindAllStringSubmatch(strings.ReplaceAll(t.text("GNUmakefile", "Makefile", "makefile"), "\\\n", " "), -1)
	for _, target := range []string{"test", "tests", "check"} {
		if commands := recipe(rules, target, map[string]bool{}); doesSomething(commands) {
			return guess{"make", "make " + target, expectOf(commands), true}
		}
	}
	return guess{}
}

// recipe returns the commands that make runs for a target, with those of its prerequisites.
func recipe(rules [][]string, target string, seen map[string]bool) (commands []string) {
	if seen[target] {
		return nil
	}
	seen[target] = true
	for _, rule := range rules {
		if !slices.Contains(strings.Fields(rule[1]), target) {
			continue
		}
		for prerequisite := range strings.FieldsSeq(rule[2]) {
			// One that is made by a pattern, or named by a variable, stands for its unknown recipe.
			commands = append(append(commands, "make "+prerequisite), recipe(rules, prerequisite, seen)...)
		}
		commands = append(commands, splitCommands(rule[3])...)
	}
	return commands
}
