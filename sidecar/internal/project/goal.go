package project

import (
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

// Goal is the text of goal.md, which may be missing.
func (p Project) Goal() (string, error) { return p.readOrEmpty(GoalFile) }

// WriteGoal replaces goal.md, and keeps the goal that it held at ReplacedGoalPath.
func (p Project) WriteGoal(text string) error {
	if len(text) > protocol.MaxGoalBytes {
		return TooLarge(GoalFile, int64(len(text)), protocol.MaxGoalBytes)
	}
	if err := requireUTF8(GoalFile, text); err != nil {
		return err
	}
	if err := p.keepGoal(text); err != nil {
		return err
	}
	return p.WriteText(GoalFile, GoalAsWritten(text))
}

// GoalAsWritten is what WriteGoal makes of a goal: it ends the last line, if the limit allows.
func GoalAsWritten(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") || len(text) >= protocol.MaxGoalBytes {
		return text
	}
	return text + "\n"
}

// keepGoal copies goal.md if next would replace it: it may be in no commit and no archive.
func (p Project) keepGoal(next string) error {
	old, err := p.Goal()
	if old = strings.TrimSpace(old); err != nil || old == "" || old == strings.TrimSpace(next) {
		return err
	}
	kept := p.ReplacedGoalPath(old)
	if err := journal.MkdirAll(filepath.Dir(kept)); err != nil {
		return err
	}
	return journal.WriteFile(kept, []byte(old+"\n"), 0o600)
}
