package repo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzConfigThatGitReadsIsReadTheSame(f *testing.F) {
	f.Add("[Core] A = 1 # c\r\n[branch.Main]\nb=\n[url \"X\\\"y\"]\n c = \" a;\" b\\\n c\n flag\n")
	p := project{f, f.TempDir()}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "\x00") || strings.Contains(strings.ToLower(text), "include") {
			return // an include would read other files
		}
		p.TB = t
		p.write("config", text)
		reader := configReader{}
		err := reader.read(filepath.Join(p.dir, "config"), 0)
		listed, refused := exec.Command("git", "config", "-f", filepath.Join(p.dir, "config"), "-lz").Output()
		if refused != nil {
			return
		}
		p.ok(err)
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
		p.equal("settings", got, want)
	})
}

func FuzzIgnoreRulesDecideAsGitDoes(f *testing.F) {
	f.Add("*.o\n!a.o\n/src/**/b?\r\n", "src/x/b1")
	f.Add("[[:alpha:]-z]\\ \n[!a-c]*/\n\\#a", "d/e")
	f.Add("a/**\n!**/b\n", "a/b")
	p := newProject(f, "")
	f.Fuzz(func(t *testing.T, patterns, path string) {
		if strings.Contains(patterns+path, "\x00") || !utf8.ValidString(path) || !filepath.IsLocal(path) || filepath.Clean(path) != path || path[0] == '.' {
			return
		}
		p.TB = t
		p.write(ignoreFile, patterns)
		rules, err := ignoreRules{}.withFolder(p.dir, "")
		p.ok(err)
		ignored, dir := false, ""
		for name := range strings.SplitSeq(path, "/") {
			ignored = ignored || rules.ignores(dir, name, dir+name != path || path == "src")
			dir += name + "/"
		}
		check := exec.Command("git", "-C", p.dir, "check-ignore", "-q", "--no-index", "./"+path)
		if _ = check.Run(); check.ProcessState.ExitCode() <= 1 { // above that, git refuses the path
			p.equal("ignored", ignored, check.ProcessState.Success())
		}
	})
}

func FuzzAGlobMatchesItsOwnEscapedText(f *testing.F) {
	f.Add("**/[a-[:digit:]]*\\", "a/[b]*")
	f.Add(strings.Repeat("*a", 30)+"b", strings.Repeat("a", 90))
	f.Fuzz(func(t *testing.T, pattern, text string) {
		matchGlob(pattern, text, true) // any pattern gets an answer
		escaped := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(text)
		if !matchGlob(escaped, text, false) || !matchGlob("**/"+escaped, "a/b/"+text, false) || matchGlob(escaped, text+"x", false) {
			t.Errorf("%q is not matched as it is written", text)
		}
	})
}

func FuzzAnIndexIsRefusedOrKeepsItsEntries(f *testing.F) {
	p := newProject(f, "touch z; git add -N z")
	for _, version := range []string{"3", "4"} {
		p.sh("git update-index --index-version " + version)
		raw, err := os.ReadFile(filepath.Join(p.dir, ".git", "index"))
		p.ok(err)
		f.Add(raw[:len(raw)-20])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		skippedChecksum := make([]byte, 20)
		area, err := decodeIndex(append(body[:len(body):len(body)], skippedChecksum...))
		if err != nil {
			return
		}
		encoded, err := area.encodeReplacing("\x00", nil)
		if err != nil {
			return
		}
		again, err := decodeIndex(encoded)
		if err != nil || len(again.records) != len(area.records) {
			t.Fatalf("%d entries did not read back: %v", len(area.records), err)
		}
		for i, was := range area.records {
			if is := again.records[i]; is.path != was.path || is.hash() != was.hash() || is.mode() != was.mode() {
				t.Errorf("%q came back as %q", was.path, is.path)
			}
		}
	})
}
