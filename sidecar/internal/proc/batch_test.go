package proc

import "testing"

func TestBatchFileGetsEachArgumentAsText(t *testing.T) {
	for arg, want := range map[string]string{
		``:                  `""`,
		`a & b | c > d`:     `"a & b | c > d"`,
		`{"key":"value"}`:   `"{""key"":""value""}"`,
		`C:\Program Files\`: `"C:\Program Files\\"`,
		`a\"b`:              `"a\\""b"`,
		`%PATH%`:            `"%%cd:~,%PATH%%cd:~,%"`,
	} {
		if got, err := batchLine([]string{"claude.cmd", arg}); err != nil || got != `"claude.cmd" `+want {
			t.Errorf("%s gave %s, %v; want %s", arg, got, err, want)
		}
	}
	if line, err := batchLine([]string{"claude.cmd", "one\ntwo"}); err == nil {
		t.Errorf("a line break, which would end the command, gave %q", line)
	}
}
