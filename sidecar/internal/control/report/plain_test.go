package report

import "testing"

func TestAgentsTextStaysText(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{plain("Fixed parse_args in a.go (see #3)."), "Fixed parse_args in a.go (see #3)."},
		{plain("![x](http://example.invalid/a) <img src=x>"), `!\[x](http:\/\/example.invalid/a) \<img src=x>`},
		{plain("# Needs you\n\n__all__ | *b* \\"), `\# Needs you \_\_all\_\_ \| \*b\* \\`},
		{plain("\x1b[2J\u202eup"), `\\x1b\[2J\\u202eup`},
		{quote("- a\n\n---\n```"), "> - a\n>\n> \\---  \n> \\`\\`\\`"},
		{quote("Risks:\n* a\n    + # b\n2) c"), "> Risks:  \n> - a  \n>    - \\# b  \n> 2) c"},
		{code("`a`\n# b"), "`` `a`\\n# b ``"},
		{fence("a\n```\n<b>\r"), "````\na\n```\n<b>\\r\n````"},
	} {
		if test.got != test.want {
			t.Errorf("got  %s\nwant %s", test.got, test.want)
		}
	}
}
