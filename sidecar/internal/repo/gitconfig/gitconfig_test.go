package gitconfig

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"autodev/sidecar/internal/repo/repotest"
)

func TestMain(m *testing.M) { repotest.Main(m) }

func TestConfigIsParsedAsGitParsesIt(t *testing.T) {
	p := repotest.Folder{TB: t, Dir: t.TempDir()}
	p.Write("config", "\ufeff; note\r\n[Core] A = 1 # c\r\n\r\n[branch.Main]\nb=\n[url \"X\\\"y\"]\n c = \" a;\" b\\\r\n c  \n d = \\n\\t\\\\ \xe9\n[x \"\"]\ne = last")
	reader := reader{}
	p.OK(reader.read(p.Dir+"/config", 0))
	var listed strings.Builder
	for _, s := range reader.config {
		listed.WriteString(s.key + "\n" + s.value + "\x00")
	}
	p.Equal("settings", listed.String(), p.Sh("git config -f config -lz"))
}

func TestMalformedConfigIsNamedByFileAndLine(t *testing.T) {
	for _, line := range []string{"[open", `a = "open`, `a = C:\Users`, "= 1"} {
		_, err := parse("gitconfig", "[core]\n\n"+line+"\n")
		if err == nil || !strings.HasPrefix(err.Error(), "gitconfig:3: ") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
func FuzzConfigThatGitReadsIsReadTheSame(f *testing.F) {
	f.Add("[Core] A = 1 # c\r\n[branch.Main]\nb=\n[url \"X\\\"y\"]\n c = \" a;\" b\\\n c\n flag\n")
	p := repotest.Folder{TB: f, Dir: f.TempDir()}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "\x00") || strings.Contains(strings.ToLower(text), "include") {
			return // an include would read other files
		}
		p.TB = t
		p.Write("config", text)
		reader := reader{}
		err := reader.read(filepath.Join(p.Dir, "config"), 0)
		listed, refused := exec.Command("git", "config", "-f", filepath.Join(p.Dir, "config"), "-lz").Output()
		if refused != nil {
			return
		}
		p.OK(err)
		// Gits differ on which white space inside a value becomes a space.
		spaced := strings.NewReplacer("\t", " ", "\r", " ").Replace
		var got, want []setting
		for _, s := range reader.config {
			got = append(got, setting{s.key, spaced(s.value)})
		}
		for each := range strings.FieldsFuncSeq(string(listed), func(r rune) bool { return r == 0 }) {
			key, value, hasValue := strings.Cut(each, "\n")
			if !hasValue {
				value = "true"
			}
			want = append(want, setting{key, spaced(value)})
		}
		p.Equal("settings", got, want)
	})
}
