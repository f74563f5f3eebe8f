package gate

import (
	"os"
	"strings"
	"testing"
)

var app = Place{
	Dir: "/home/me/app", Checkout: "/home/me/app", Temp: []string{"/tmp"}, Env: []string{"HOME=/home/me", "TMPDIR=/tmp"},
	Own: []string{"/home/me/.autodev"}, Worktrees: "/home/me/.autodev/app-1/worktrees",
}

func class(effects Effects) string {
	switch {
	case effects.Usurps != "":
		return "[usurps]"
	case len(effects.Irreversible) > 0:
		return "[irreversible]"
	case effects.Discards:
		return "[discards]"
	}
	return "[harmless]"
}

func TestCommandsAreClassifiedAsAgentsWriteThem(t *testing.T) {
	table, err := os.ReadFile("testdata/commands.txt")
	if err != nil {
		t.Fatal(err)
	}
	var want string
	for line := range strings.Lines(string(table)) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			want = line
		default:
			if effects := Classify(strings.ReplaceAll(line, "⏎", "\n"), app); class(effects) != want {
				t.Errorf("%s: want %s, got %+v", line, want, effects)
			}
		}
	}
}

func TestAHomeOrCheckoutInTheTempFolderIsNotScratch(t *testing.T) {
	place := Place{Dir: "/tmp/a/app", Checkout: "/tmp/a/app", Temp: []string{"/tmp"}, Env: []string{"HOME=/tmp/home"}}
	for _, line := range []string{"rm -rf /tmp/a", "rm ~/notes", "git clean -fdx"} {
		if len(Classify(line, place).Irreversible) == 0 {
			t.Errorf("%s was let through", line)
		}
	}
}

func TestALineTooIntricateToFollowNeedsAGate(t *testing.T) {
	for _, line := range []string{
		strings.Repeat("for a in 1 2 3 4; do ", 20) + "ls" + strings.Repeat("; done", 20),
		strings.Repeat("find -exec ", 300), "x='eval $x'; eval $x",
	} {
		if len(Classify(line, app).Irreversible) == 0 {
			t.Errorf("%.40s was let through", line)
		}
	}
}

func TestAnApprovalCoversOnlyItsOwnAction(t *testing.T) {
	for line, want := range map[string]bool{
		"git push origin main\n":                    true,
		"cd /app && git push origin main 2>&1":      true,
		"git push origin main 2>&1 | tail -n 5":     true,
		"git push origin Main":                      false,
		"git push origin main --force":              false,
		"cd /other && git push origin main":         false,
		"git commit -am x && git push origin main":  false,
		"git push origin main; git push origin dev": false,
		"git push origin main | tail $(git push)":   false,
	} {
		if Same("git push origin main", line, "/app") != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func FuzzAnyLineIsClassified(f *testing.F) {
	for _, seed := range []string{"x=(1 2) y[1]=$((1/0)) ${z:=a}", "xargs -I", "git -C", "find -exec", "sudo -u", "a <<E\nE", "for a; do cd; done"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		Classify(line, app)
		if !Same(line, line, app.Dir) || !Includes(line, line) {
			t.Error("the line is not itself")
		}
	})
}
