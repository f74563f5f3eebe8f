package gate

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"autodev/shared/protocol"
)

func FuzzAStarMeansWhatItDoesInARegularExpression(f *testing.F) {
	f.Add("a*b*ab", "abab")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		expression, err := regexp.Compile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + `$`)
		if err == nil && utf8.ValidString(text) && matches(pattern, text) != expression.MatchString(text) {
			t.Errorf("matches says %v", matches(pattern, text))
		}
	})
}

func FuzzAPatternThatDeniesAnActionWinsOverItsApproval(f *testing.F) {
	f.Add("git push * >log", "git  PUSH 'origin' >log")
	f.Fuzz(func(t *testing.T, pattern, action string) {
		Judge(protocol.Config{GateAutoApprove: []string{pattern}}, action, "") // any pattern gets an answer
		config := protocol.Config{GateAutoApprove: []string{pattern, "*"}, GateAutoDeny: []string{action}}
		if approved, by, _ := Judge(config, action, ""); approved && fold(action) != "" {
			t.Errorf("approved by %s", by)
		}
	})
}
