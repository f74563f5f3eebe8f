// Package detect guesses a project's commands from its files. It runs nothing,
// and of what those files say, only plain names become part of a command.
package detect

import (
	"cmp"
	"slices"

	"autodev/shared/protocol"
)

// guess is one way to run a project's tests. Its run is empty if the project is not of that kind.
type guess struct {
	kind, run string
	// expect is empty if what the command prints is unknown.
	expect string
	// hasTests is false for a project whose tests are still to be written.
	hasTests bool
}

// TestChecks returns a check for each language in which the project has tests.
// A project with none yet gets one that fails until a test runs.
func TestChecks(root string) []protocol.Check {
	t := readTree(root)
	declared := []guess{t.goTests(), t.cargoTests(), t.nodeTests(), t.jvmTests(), t.pythonTests()}
	chosen := slices.DeleteFunc(slices.Clone(declared), func(g guess) bool { return g.run == "" || !g.hasTests })
	if len(chosen) == 0 {
		others := append([]guess{t.makeTests(), t.loosePythonTests()}, declared...)
		if i := slices.IndexFunc(others, func(g guess) bool { return g.run != "" }); i >= 0 {
			chosen = others[i : i+1]
		}
	}
	var checks []protocol.Check
	name := "tests"
	for _, g := range chosen {
		checks = append(checks, protocol.Check{Name: cmp.Or(name, "tests-"+g.kind), Run: g.run, Expect: g.expect})
		name = ""
	}
	return checks
}
