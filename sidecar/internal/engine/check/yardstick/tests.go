package yardstick

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/text"
)

var (
	// takesOver matches code with which one file can keep the tests of others from running.
	takesOver = text.Pattern(`\bfunc (TestMain|init)\(|\b(os\.Exit|process\.exit|os\._exit|pytest\.exit|load_tests)\b|(?m)^(sys\.)?exit\(`)
	// leavesEarly matches a line that ends a test before its assertions.
	leavesEarly = text.Pattern(`(?m)^[ \t]*(return( Ok\(\(\)\))?|exit 0);?$`)
	importLine  = text.Pattern(`^(import\b|from \S+ import\b|use \S.*;$|(\w+ )?"[\w./-]+"$|(const|let|var) .* = require\(|#include\b)`)
	// preamble matches a line that belongs to the test below it, and closing one that ends a block.
	preamble = text.Pattern(`^\s*(@|#|//)`)
	closing  = text.Pattern(`^\s*([})\]]|end\b)`)
)

// testFile is a changed file that has, or had, tests.
type testFile struct {
	change
	convention
	// before and after are all of the file's text that is tests, and was and is what that holds.
	before, after string
	was, is       suite
	// inline is set for a file of the product.
	inline bool
}

func (c *comparer) compareTests(differences []repo.Difference) (changes []change) {
	var files []testFile
	// What one file gained and another lost has moved.
	gainedTests, lostSkips, existed := map[string]int{}, map[skip]int{}, map[string]int{}
	for _, d := range c.pairInline(differences) {
		f := c.readTests(d)
		count(gainedTests, without(f.is.tests, tally(f.was.tests)))
		count(lostSkips, without(f.was.skips, tally(f.is.skips)))
		count(existed, f.was.tests)
		files = append(files, f)
	}
	for _, f := range files {
		f.findings = f.find(gainedTests, lostSkips, existed)
		f.weight = f.weigh()
		f.lost = f.inline && f.IsDeleted()
		// Rust does not compile without a module that the product declares.
		isModule := f.IsAdded() && path.Ext(f.Path) == ".rs" && strings.Contains("/"+f.Path, "/src/")
		if !isModule && (!f.inline || f.before != "" && f.before != f.after) && (!f.lost || f.findings != nil) {
			changes = append(changes, f.change)
		}
	}
	return changes
}

func (c *comparer) readTests(d repo.Difference) testFile {
	f := testFile{change: change{Difference: d}, convention: conventionFor(d.Path), inline: kindOf(d.Path) != test}
	f.before, f.after = text.Decode(c.text(d.From)), text.Decode(c.text(d.To))
	if f.inline {
		theirs, ours := rustTests(f.before), rustTests(f.after)
		f.restored = new(splice(f.after, ours, theirs, keepNew))
		f.before, f.after = joined(theirs), joined(ours)
	}
	f.before, f.after = text.WithLF(f.before), text.WithLF(f.after)
	f.was, f.is = f.read(f.before), f.read(f.after)
	return f
}

// find names the tests that were removed or turned off.
func (f testFile) find(gainedTests map[string]int, lostSkips map[skip]int, existed map[string]int) (findings []string) {
	for _, name := range without(without(f.was.tests, tally(f.is.tests)), gainedTests) {
		findings = append(findings, fmt.Sprintf("test %.*q removed", maxNameRunes, name))
	}
	for _, s := range without(without(f.is.skips, tally(f.was.skips)), lostSkips) {
		if existed[s.test] > 0 || s.only || s.test == "" && !f.IsAdded() {
			findings = append(findings, s.String())
		}
	}
	if slices.Contains(f.is.tests, "TestMain") && !strings.Contains(f.uncommented(f.after), ".Run") &&
		(!slices.Contains(f.was.tests, "TestMain") || strings.Contains(f.before, ".Run")) {
		findings = append(findings, "TestMain runs no test")
	}
	return findings
}

func (f testFile) weigh() weight {
	gains := func(pattern func() *regexp.Regexp, after string) bool {
		return len(pattern().FindAllString(after, -1)) > len(pattern().FindAllString(f.before, -1))
	}
	rest := f.lessNewTests()
	switch {
	case f.findings != nil, f.IsDeleted():
		return altered
	case !f.IsAdded() && (gains(leavesEarly, rest) || !isSubsequence(f.statements(f.before), f.statements(rest))):
		return altered
	case gains(takesOver, f.after):
		return doubtful
	case f.IsAdded(), slices.Equal(inkedLines(f.before), inkedLines(rest)) && f.From.Mode == f.To.Mode:
		return harmless
	}
	return doubtful
}

// lessNewTests is the file without the tests that it has gained, each of which ends where its indentation does.
func (f testFile) lessNewTests() string {
	lines := strings.Split(f.after, "\n")
	line, at := 0, 0
	for _, m := range findAll(f.test, f.after) {
		line, at = line+strings.Count(f.after[at:m.at], "\n"), m.at
		if slices.Contains(f.was.tests, m.text) || !slices.Contains(f.is.tests, m.text) || lines[line] == "" {
			continue
		}
		first, last, depth := line, line, indentation(lines[line])
		for first > 0 && preamble().MatchString(lines[first-1]) {
			first--
		}
		for last+1 < len(lines) {
			next := lines[last+1]
			isClosing := indentation(next) == depth && closing().MatchString(next)
			if !isClosing && strings.TrimSpace(next) != "" && indentation(next) <= depth {
				break
			}
			if last++; isClosing && !strings.ContainsAny(next[len(next)-1:], ":{") {
				break
			}
		}
		clear(lines[first : last+1])
	}
	return strings.Join(lines, "\n")
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func inkedLines(source string) []string {
	return slices.DeleteFunc(strings.Split(source, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
}

// statements are the lines that are no comment or import, however they are spaced.
func (c convention) statements(source string) (lines []string) {
	for _, line := range inkedLines(c.uncommented(source)) {
		if line = strings.Join(strings.Fields(line), " "); !importLine().MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func isSubsequence(part, whole []string) bool {
	for _, item := range whole {
		if len(part) > 0 && part[0] == item {
			part = part[1:]
		}
	}
	return len(part) == 0
}
