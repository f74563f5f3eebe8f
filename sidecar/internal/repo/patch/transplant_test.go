package patch

import "testing"

func TestATransplantConflictsOnlyOnTheSameLines(t *testing.T) {
	for name, c := range map[string]struct {
		before, after, onto, want string
		clean                     bool
	}{
		"next to a line that onto lacks": {"a\nmine\n", "a\nmine\nnew\n", "a\n", "a\nnew\n", true},
		"next to a line that differs":    {"a\nmine\nc\n", "A\nmine\nC\n", "a\nb\nc\n", "A\nb\nC\n", true},
		"made on both sides":             {"a\nb\n", "a\nnew\nb\n", "a\nnew\nb\n", "a\nnew\nb\n", true},
		"after a last line with no end":  {"a\n", "a\nnew\n", "a", "a\nnew\n", true},
		"in a line that differs":         {"a\nmine\nz\nmine too\n", "a\nours\nz\nmine too\n", "a\nb\nz\n", "a\nours\nz\n", false},
		"inside lines that onto lacks":   {"a\nm1\nm2\n", "a\nm1\nnew\nm2\n", "a\n", "a\nm1\nnew\nm2\n", false},
	} {
		if got, clean := Transplant(c.before, c.after, c.onto); got != c.want || clean != c.clean {
			t.Errorf("%s: got %q, clean %v", name, got, clean)
		}
	}
}
