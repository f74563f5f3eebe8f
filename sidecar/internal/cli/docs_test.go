package cli

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// commands lists what --help shows below parent, less cobra's own.
func commands(parent *cobra.Command) (list []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			list = append(append(list, cmd), commands(cmd)...)
		}
	}
	return list
}

func TestManualListsEveryCommandWithItsFlagsAndNoOther(t *testing.T) {
	page, err := os.ReadFile("../../../docs/reference/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	documented := map[string][]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(autodev [^`]+)` \\|([^|]*)\\|").FindAllStringSubmatch(string(page), -1) {
		documented[row[1]] = slices.Sorted(slices.Values(regexp.MustCompile(`--[a-z-]+`).FindAllString(row[2], -1)))
	}
	for _, cmd := range commands(newRootCommand(&app{})) {
		synopsis := cmd.Parent().CommandPath() + " " + cmd.Use
		var flags []string
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				flags = append(flags, "--"+flag.Name)
			}
		})
		if listed, ok := documented[synopsis]; !ok || !slices.Equal(listed, flags) {
			t.Errorf("docs/reference/commands.md needs a row for `%s` with the flags %v; it has %v", synopsis, flags, listed)
		}
		delete(documented, synopsis)
	}
	for synopsis := range documented {
		t.Errorf("docs/reference/commands.md lists `%s`, which does not exist", synopsis)
	}
}

func TestEveryCommandHasAGroupAndAnExample(t *testing.T) {
	root := newRootCommand(&app{})
	for _, cmd := range commands(root) {
		if cmd.Parent() == root && cmd.GroupID == "" || !strings.Contains(cmd.Example, cmd.Name()) {
			t.Errorf("%s has the group %q and the example %q", cmd.CommandPath(), cmd.GroupID, cmd.Example)
		}
	}
}
