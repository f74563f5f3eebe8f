package check

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
)

type files map[string]string

func (f files) read(path string) ([]byte, error) {
	if text, ok := f[path]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func weakened(before, after files) []string {
	kinds := map[string]protocol.ChangeKind{}
	for path := range after {
		kinds[path] = protocol.Added
	}
	for path := range before {
		kinds[path] = protocol.Deleted
		if _, kept := after[path]; kept {
			kinds[path] = protocol.Modified
		}
	}
	var changes []protocol.Change
	for _, path := range slices.Sorted(maps.Keys(kinds)) {
		changes = append(changes, protocol.Change{Path: path, Kind: kinds[path]})
	}
	return WeakenedTests(changes, before.read, after.read)
}

func TestRemovedAndSkippedTestsArePointedOutInEachLanguage(t *testing.T) {
	for _, c := range []struct{ path, before, after, want string }{
		{"a_test.go", "func TestA(t *T) {}\nfunc TestB(t *T) {}", "func TestA(t *T) {}\n// func TestB(t *T) {}", `test "TestB" removed`},
		{"a_test.go", "func TestA(t *T) {}", "/*\nfunc TestA(t *T) {}\n*/", `test "TestA" removed`},
		{"a_test.go", "func TestA(t *T) {}", "func TestA(t *T) { t.Skip() }", `test "TestA" newly skipped (t.Skip)`},
		{"a_test.go", "func TestA(t *T) {}", "//go:build ignore\nfunc TestA(t *T) {}", `tests newly skipped (//go:build ignore)`},
		{"a.test.ts", `it("adds", f); it("it's", f)`, `it('adds', f)`, `test "it's" removed`},
		{"a.spec.js", `test("adds", f)`, "test.skip(\n'adds', f)", `test "adds" newly skipped (test.skip)`},
		{"test/a.js", `it("a", f); it("b", f)`, `it("a", f); xit("b", f)`, `test "b" newly skipped (xit)`},
		{"test/a.mjs", `test("a", f)`, `test("a", { skip: true }, f)`, `test "a" newly skipped (skip: true)`},
		{"__tests__/a.tsx", `it("a", f)`, `it.only("a", f)`, `new it.only turns off the other tests`},
		{"test_a.py", "def test_é():", "@pytest.mark.skip\ndef test_é():", `test "test_é" newly skipped (@pytest.mark.skip)`},
		{"tests/a.py", "  async def test_a(self):", "  def check_a(self):", `test "test_a" removed`},
		{"src/lib.rs", "#[test]\nfn adds() {}", "#[test]\n#[ignore]\nfn adds() {}", `test "adds" newly skipped (#[ignore])`},
		{"src/lib.rs", "#[tokio::test]\nasync fn adds() {}", "async fn adds() {}", `test "adds" removed`},
		{"ATest.java", "@Test\nvoid adds() {}", "@Disabled @Test\npublic void adds() {}", `test "adds" newly skipped (@Disabled)`},
		{"ATest.java", "@Test void adds() {}", "void adds() {}", `test "adds" removed`},
		{"a_spec.rb", "it 'adds' do", "xit 'adds' do", `test "adds" newly skipped (xit)`},
		{"a_test.rb", "def test_a\nend", "def test_a\n  skip 'later'\nend", `test "test_a" newly skipped (skip)`},
	} {
		if got := weakened(files{c.path: c.before}, files{c.path: c.after}); !slices.Equal(got, []string{c.path + ": " + c.want}) {
			t.Errorf("%q: got %q, want %q", c.after, got, c.want)
		}
		resaved := "\uFEFF" + strings.ReplaceAll(c.after, "\n", "\r\n")
		if got := weakened(files{c.path: c.after}, files{c.path: resaved}); got != nil {
			t.Errorf("a BOM and CRLF changed %q: %q", c.after, got)
		}
	}
}

func TestDeletedTestFileIsOneLineButAMovedOneIsNone(t *testing.T) {
	const moved = "func TestA(t *T) { t.Skip() }"
	got := weakened(
		files{"old_test.go": moved, "gone\n_test.go": "func TestB()\nfunc TestC()", "main.go": "func TestD()", "lib.rs": "fn a() {}"},
		files{"new_test.go": moved},
	)
	if want := []string{`"gone\n_test.go": test file deleted`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnreadableTestFileIsNotPassedOver(t *testing.T) {
	got := WeakenedTests([]protocol.Change{{Path: "a_test.go", Kind: protocol.Modified}}, files{}.read, files{}.read)
	if len(got) != 1 || !strings.Contains(got[0], "could not be read") {
		t.Errorf("got %q", got)
	}
}

func TestFindingsAreBounded(t *testing.T) {
	var source strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&source, "def test_%d%s():\n", i, strings.Repeat("x", 500))
	}
	got := weakened(files{"test_a.py": source.String()}, files{"test_a.py": ""})
	if len(got) != maxWeakened+1 || got[maxWeakened] != "and 970 more" || len(got[0]) > 120 {
		t.Errorf("got %d lines: %q", len(got), got)
	}
}
