package repo

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestIgnorePatternsAgreeWithGit(t *testing.T) {
	sets := []string{
		"a[!b]", "a/**/", "**/foo/**", "*\n!*/", "*\n!*/\n!*.c", "a/**/x.c", "/*\n!/a\n/a/*\n!/a/foo", "**", "**/", "a/***/x.c",
		"\ufeffab\r\nac\r\n", "ab\r", "ab  ", `sp\ `, `sp\  `, " ab", `\#h`, "#h", `\!b`, `ab\`, "[", "a[", "[]x]", "[!]x]", "a[a-c]", "a[c-a]",
		"a[[:alpha:]]", "a[[:nope:]]", "a[[:b]", "[[:punct:]]*", `a[\b]`, "a[b-]", "?", "??", "a?foo", "a[/]foo", "/", "!", "a//", "*/x.c", "*/*/",
		strings.Repeat("*a", 30) + "b",
	}
	random := rand.New(rand.NewPCG(3, 4))
	parts := []string{"a", "b", "foo", "*", "**", "?", "*.c", "a*", "[a-f]*", "x.c", "*o*"}
	for range 80 {
		var set strings.Builder
		for range 1 + random.IntN(3) {
			set.WriteString([]string{"", "", "!", "/"}[random.IntN(4)])
			for range random.IntN(3) {
				set.WriteString(parts[random.IntN(len(parts))] + "/")
			}
			set.WriteString(parts[random.IntN(len(parts))] + []string{"\n", "\n", "/\n"}[random.IntN(3)])
		}
		sets = append(sets, set.String())
	}
	p := newProject(t, "")
	for i, set := range sets {
		p.Write(fmt.Sprintf("%d/.gitignore", i), set)
		for _, name := range []string{"ab", "ac", "AB", "a-", "x", "]", "é", "sp ", "#h", "!b", "x.c", "a/x.c", "a/foo/x.c", "a/b/foo/y", "foo/a", "b/a/b", strings.Repeat("a", 60)} {
			p.Write(fmt.Sprintf("%d/%s", i, name), "")
		}
	}
	for _, foldCase := range []string{"false", "true"} {
		p.Sh("git config core.ignoreCase " + foldCase)
		pending, err := p.open().Pending(t.Context())
		p.OK(err)
		disagreed := map[string]bool{}
		for _, change := range pending.Changes {
			disagreed[change.Path] = true
		}
		for path := range strings.SplitSeq(strings.TrimSuffix(p.Sh("git ls-files -z -o --exclude-standard"), "\x00"), "\x00") {
			disagreed[path] = !disagreed[path]
		}
		for path, wrong := range disagreed {
			if wrong {
				set, _, _ := strings.Cut(path, "/")
				t.Errorf("ignoreCase=%s: git disagrees on %q under %q", foldCase, path, p.Sh("cat "+set+"/.gitignore"))
			}
		}
	}
}

func TestEverySourceOfIgnoresIsReadAsGitReadsIt(t *testing.T) {
	const global = `printf '\xef\xbb\xbf*.tmp\r\n' >~/rules; printf '\xef\xbb\xbf[Core]\r\n\tExcludesFile = "~/ru"les ; why\r\n' >~/extra; `
	for name, c := range map[string]struct {
		script  string
		ignored bool
	}{
		"default file":     {"mkdir -p ~/.config/git; echo '*.tmp' >~/.config/git/ignore", true},
		"global config":    {global + "cp ~/extra ~/.gitconfig", true},
		"include":          {global + "git config --global include.path extra", true},
		"gitdir":           {global + `git config --global "includeIf.gitdir:$(pwd -P)/.path" extra`, true},
		"another gitdir":   {global + "git config --global includeIf.gitdir:elsewhere/.path extra", false},
		"branch":           {global + "git config --global 'includeIf.onbranch:m*.path' extra", true},
		"remote":           {global + "git remote add o ../a/b; git config --global 'includeIf.hasconfig:remote.*.url:../a/*.path' extra", true},
		"emptied locally":  {global + "cp ~/extra ~/.gitconfig; git config core.excludesFile ''", false},
		"info beats user":  {global + "cp ~/extra ~/.gitconfig; echo '!*.tmp' >.git/info/exclude", false},
		"symlinked ignore": {global + "ln -s ~/rules .gitignore", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("HOME", t.TempDir())
			p := newProject(t, "touch x.tmp; "+c.script)
			tree := p.snapshot(p.open()).Tree
			p.Equal("snapshot", tree, p.gitsTree())
			p.Equal("ignored", p.Sh("git ls-tree "+tree+" x.tmp") == "", c.ignored)
		})
	}
}
