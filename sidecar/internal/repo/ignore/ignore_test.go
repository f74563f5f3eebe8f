package ignore

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"autodev/sidecar/internal/repo/repotest"
)

func TestMain(m *testing.M) { repotest.Main(m) }

func FuzzIgnoreRulesDecideAsGitDoes(f *testing.F) {
	f.Add("*.o\n!a.o\n/src/**/b?\r\n", "src/x/b1")
	f.Add("[[:alpha:]-z]\\ \n[!a-c]*/\n\\#a", "d/e")
	f.Add("a/**\n!**/b\n", "a/b")
	p := repotest.New(f, "sha1", "")
	f.Fuzz(func(t *testing.T, patterns, path string) {
		if strings.Contains(patterns+path, "\x00") || !utf8.ValidString(path) || !filepath.IsLocal(path) || filepath.Clean(path) != path || path[0] == '.' {
			return
		}
		p.TB = t
		p.Write(FileName, patterns)
		rules, err := Rules{}.WithFolder(p.Dir, "")
		p.OK(err)
		ignored, dir := false, ""
		for name := range strings.SplitSeq(path, "/") {
			ignored = ignored || rules.Ignores(dir, name, dir+name != path || path == "src")
			dir += name + "/"
		}
		check := exec.Command("git", "-C", p.Dir, "check-ignore", "-q", "--no-index", "./"+path)
		if _ = check.Run(); check.ProcessState.ExitCode() <= 1 { // above that, git refuses the path
			p.Equal("ignored", ignored, check.ProcessState.Success())
		}
	})
}

func FuzzAGlobMatchesItsOwnEscapedText(f *testing.F) {
	f.Add("**/[a-[:digit:]]*\\", "a/[b]*")
	f.Add(strings.Repeat("*a", 30)+"b", strings.Repeat("a", 90))
	f.Fuzz(func(t *testing.T, pattern, text string) {
		MatchGlob(pattern, text, true) // any pattern gets an answer
		escaped := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(text)
		if !MatchGlob(escaped, text, false) || !MatchGlob("**/"+escaped, "a/b/"+text, false) || MatchGlob(escaped, text+"x", false) {
			t.Errorf("%q is not matched as it is written", text)
		}
	})
}
