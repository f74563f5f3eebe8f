package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestTheRuleForWhichRunIsMeantHasEveryWayToSteerAndNoHiddenCommand(t *testing.T) {
	root, ruled := newRootCommand(&app{}), slices.Concat(readsRun, changesRun)
	for _, path := range ruled {
		if cmd, rest, err := root.Find(strings.Fields(path)); err != nil || len(rest) > 0 || cmd.Hidden {
			t.Errorf("%q is not a command, or is a hidden one", path)
		}
	}
	for _, cmd := range commands(root) {
		steers := cmd.GroupID == "Steer" || cmd.Parent().GroupID == "Steer"
		if path := strings.TrimPrefix(cmd.CommandPath(), "autodev "); steers && !slices.Contains(ruled, path) {
			t.Errorf("add %q to readsRun or changesRun", path)
		}
	}
}
