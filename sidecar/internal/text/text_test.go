package text_test

import (
	"strings"
	"testing"

	"autodev/sidecar/internal/text"
)

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	long := strings.Repeat("é", 5000)
	for saved, want := range map[string]string{
		"":                               "",
		"a":                              "a",
		"\uFEFF":                         "",
		"\uFEFFé\r\nb\rc\n":              "é\nb\nc\n",
		"\uFEFF" + long:                  long,
		"\xff\xfe\xe9\x00\r\x00\n\x00":   "é\n",
		"\xfe\xff\x00\xe9\x00\r\x00\n":   "é\n",
		"\xff\xfea\x00b":                 "a\uFFFD",
		"not \xe9 UTF-8, for the caller": "not \xe9 UTF-8, for the caller",
	} {
		if got := text.Normalize(saved); got != want {
			t.Errorf("Normalize(%.40q) = %.40q, want %.40q", saved, got, want)
		}
	}
}
