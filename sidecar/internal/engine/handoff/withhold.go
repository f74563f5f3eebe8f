package handoff

import (
	"regexp"
	"strings"
)

const (
	withheld = "[withheld]"
	// minSecretBytes keeps a flag such as USE_TOKEN=true from blanking a common word.
	minSecretBytes = 12
)

var (
	// wholeSecret runs on past the start that secret knows a key by.
	wholeSecret    = regexp.MustCompile(`(?s:-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$))|(?:` + secret.String() + `)[\w+/=.-]*`)
	secretVariable = regexp.MustCompile(`(?i)(?:key|token|secret|password|passwd)$`)
)

// Withhold blanks whatever in a text is shaped like a secret, or is the value of a variable that is named like one.
func Withhold(text string, env []string) string {
	if len(text) < minSecretBytes {
		return text
	}
	for _, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= minSecretBytes && strings.Contains(text, value) && secretVariable.MatchString(name) {
			text = strings.ReplaceAll(text, value, withheld)
		}
	}
	return wholeSecret.ReplaceAllLiteralString(text, withheld)
}
