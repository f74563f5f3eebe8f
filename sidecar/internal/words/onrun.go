package words

import (
	"strings"

	"autodev/sidecar/internal/text"
)

// suggested matches a command that is about one run, where a text begins with it or sets it in backticks.
// Its groups are the command up to its name, its arguments, and its end.
var suggested = text.Pattern("((?:^|`|, then )autodev (?:status|run|start|pause|resume|stop|send|approve|deny|answer|notice|thread|feed|memory|lanes|lead|" +
	"report|proofs|diff|branch|checkpoints|restore|merge|confirm|doctor|new-run))( [^`\n]*)?(`|$)")

// OnRun makes a command of autodev's, or each that a sentence suggests, mean one run among several.
// With no id nothing changes, and nor does a command that names its run or begins another.
func OnRun(suggestion, id string) string {
	if id == "" {
		return suggestion
	}
	return suggested().ReplaceAllStringFunc(suggestion, func(match string) string {
		parts := suggested().FindStringSubmatch(match)
		name, args, end := parts[1], parts[2], parts[3]
		if beginsAnother := strings.HasSuffix(name, " run") && args != ""; beginsAnother || strings.Contains(args, " --run ") || args == " --all" {
			return match
		}
		return name + args + " --run " + id + end
	})
}
