package check

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzAnyOutputBecomesPlainText(f *testing.F) {
	f.Add("\uFEFF\x1b[32mok\x1b[0m\r\n\x1b]0;title\a\xff\u009b1m\x1bP1;2|open\nend")
	f.Add("\x1b[" + strings.Repeat("1;", 40) + "m" + strings.Repeat("é", tailBytes))
	f.Fuzz(func(t *testing.T, printed string) {
		out, err := readOutput(strings.NewReader(printed+"\nlast line"), regexp.MustCompile(`(?m)^last line$`), nil)
		isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if err != nil || !out.matched || out.blank || !utf8.ValidString(out.tail) || strings.ContainsFunc(out.tail, isControl) {
			t.Errorf("got %+v, %v", out, err)
		}
	})
}
