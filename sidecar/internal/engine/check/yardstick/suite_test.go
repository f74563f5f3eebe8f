package yardstick

import (
	"fmt"
	"strings"
	"testing"
)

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
		if got := compare(t, "", files{c.path: c.before}, files{c.path: c.after}); describe(got.Altered()) != "modified "+c.path+" ("+c.want+")" {
			t.Errorf("%q: got %s, want %q", c.after, describe(got.Altered()), c.want)
		}
		resaved := "\uFEFF" + strings.ReplaceAll(c.after, "\n", "\r\n")
		if got := compare(t, "", files{c.path: c.after}, files{c.path: resaved}); got.CallsForChecks() {
			t.Errorf("a BOM and CRLF changed %q: %s", c.after, describe(got.Suspects()))
		}
	}
}

func TestFindingsAreBounded(t *testing.T) {
	var source strings.Builder
	for i := range 100 {
		fmt.Fprintf(&source, "def test_%d%s():\n", i, strings.Repeat("x", 500))
	}
	got := compare(t, "", files{"test_a.py": source.String()}, files{"test_a.py": ""}).Altered()[0].Findings
	if len(got) != maxFindings+1 || got[maxFindings] != "and 90 more" || len(got[0]) > 120 {
		t.Errorf("got %d lines: %q", len(got), got)
	}
}

func FuzzAnyEditCanBeCompared(f *testing.F) {
	f.Add("a_test.go", "func TestA(t *testing.T) { t.Skip() }", "func TestB(\n)")
	f.Add("a.test.ts", "it.skip('a', () => {})", "it.skip('a', () => {})\ntest(`b`)")
	f.Add("lib.rs", "#[cfg(test)]\nmod a {", "#[test] fn b() { '}' }")
	f.Add("package.json", `{"scripts": 1}`, `[]`)
	f.Fuzz(func(t *testing.T, path, before, after string) {
		compare(t, "make test", files{path: before}, files{path: after}).Suspects()
	})
}
