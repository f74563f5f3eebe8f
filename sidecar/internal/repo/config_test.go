package repo

import (
	"strings"
	"testing"
)

func TestConfigIsParsedAsGitParsesIt(t *testing.T) {
	p := project{t, t.TempDir()}
	p.write("config", "\ufeff; note\r\n[Core] A = 1 # c\r\n\r\n[branch.Main]\nb=\n[url \"X\\\"y\"]\n c = \" a;\" b\\\r\n c  \n d = \\n\\t\\\\ \xe9\n[x \"\"]\ne = last")
	reader := configReader{}
	p.ok(reader.read(p.dir+"/config", 0))
	var listed strings.Builder
	for _, s := range reader.config {
		listed.WriteString(s.key + "\n" + s.value + "\x00")
	}
	p.equal("settings", listed.String(), p.sh("git config -f config -lz"))
}

func TestMalformedConfigIsNamedByFileAndLine(t *testing.T) {
	for _, line := range []string{"[open", `a = "open`, `a = C:\Users`, "= 1"} {
		_, err := parseConfig("gitconfig", "[core]\n\n"+line+"\n")
		if err == nil || !strings.HasPrefix(err.Error(), "gitconfig:3: ") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
