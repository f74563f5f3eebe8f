package handoff

import (
	"regexp"
	"slices"
	"strings"

	"autodev/sidecar/internal/secret"
)

const (
	withheld = "[withheld]"
	// minSecretBytes keeps a flag such as USE_TOKEN=true from blanking a common word.
	minSecretBytes = 12
)

var (
	// wholeSecret takes in all of a key, where secretShape may match only its start.
	wholeSecret    = regexp.MustCompile(`(?s:-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$))|(?:` + secretShape.String() + `)[\w+/=.-]*`)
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
	text = wholeSecret.ReplaceAllLiteralString(text, withheld)
	for _, span := range slices.Backward(secret.Find(text)) {
		text = text[:span.Start] + withheld + text[span.End:]
	}
	return text
}
