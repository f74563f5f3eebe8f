package view

import (
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Withdrawn says what was removed from etcd and the remote, and what is still there.
func Withdrawn(all []protocol.Withdrawal) []protocol.Section {
	var lines []protocol.Line
	for _, w := range all {
		if w.Error == "" {
			lines = append(lines, plain("The run %s is removed from etcd and origin. This machine has its plan and posts.", w.Run))
		} else {
			lines = append(lines, urgent("%s", NotWithdrawn(w)))
		}
		lines = append(lines, when(len(w.Kept) > 0, plain("Its work that never reached your branch is kept, until you `git branch -D` it:")))
		for _, branch := range w.Kept {
			lines = append(lines, code(words.OnOneLine(branch)))
		}
	}
	return sections(section("", lines...))
}

// NotWithdrawn says why a withdrawal failed, and what tries it again.
func NotWithdrawn(w protocol.Withdrawal) string {
	return fmt.Sprintf("The run %s is not yet removed from etcd and origin: %s. `autodev doctor` tries again, as does the next new-run, add or drop.", w.Run, words.OnOneLine(w.Error))
}
