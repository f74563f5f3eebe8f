package rules

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"autodev/sidecar/internal/words"
)

// A phone's notification has room for this many buttons, of about this length.
const (
	maxOptions  = 3
	optionChars = 60
)

// AdmitOptions tidies the answers that a question offers, or says why they cannot be buttons.
// The one that is chosen becomes the user's own words, so all of it must be in sight.
func AdmitOptions(offered []string) (options []string, err error) {
	if len(offered) > maxOptions {
		return nil, fmt.Errorf("there are %d options, over the limit of %d; keep the likeliest, as the user can always type another answer", len(offered), maxOptions)
	}
	for i, option := range offered {
		option = strings.TrimSpace(option)
		switch chars := utf8.RuneCountInString(option); {
		case chars == 0:
			return nil, fmt.Errorf("option %d is empty", i+1)
		case chars > optionChars:
			return nil, fmt.Errorf("option %d has %d characters, over the limit of %d; explain it in the text, and only name it here", i+1, chars, optionChars)
		case words.OnOneLine(option) != option:
			return nil, fmt.Errorf("option %d has a line break or a hidden character; write it as one plain line", i+1)
		case slices.ContainsFunc(options, func(other string) bool { return strings.EqualFold(other, option) }):
			return nil, fmt.Errorf("option %d repeats another", i+1)
		}
		options = append(options, option)
	}
	return options, nil
}
