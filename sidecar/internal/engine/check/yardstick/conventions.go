package yardstick

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"autodev/sidecar/internal/text"
)

// convention is how one language writes tests. In each expression, the first
// group that matches is what gets reported.
type convention struct {
	extensions []string
	// file matches the paths of test files.
	file *regexp.Regexp
	// comment matches what is commented out.
	comment *regexp.Regexp
	test    *regexp.Regexp
	// skipInside applies to the test that it follows or opens, skipAhead to the
	// next one, and skipFile to no single test.
	skipInside, skipAhead, skipFile *regexp.Regexp
	// only turns off every other test.
	only *regexp.Regexp
}

const quoted = `(?:"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|` + "`([^`\\n]*)`)"

var (
	// slashComment spares //go: directives.
	slashComment = text.Pattern(`(?m)^[ \t]*(?://(?:[^g\n]|g[^o\n]).*|/\*(?s:.*?)\*/)`)
	hashComment  = text.Pattern(`(?m)^[ \t]*#.*`)
)

// conventions are compiled on first use, so that no other command waits for them.
var conventions = sync.OnceValue(func() []convention {
	return []convention{
		{
			extensions: []string{".go"},
			file:       regexp.MustCompile(`_test\.go$`),
			comment:    slashComment(),
			test:       regexp.MustCompile(`(?m)^func (?:\([^)\n]*\) )?((?:Test|Fuzz|Example)[\pL\pN_]*)\(`),
			skipInside: regexp.MustCompile(`\b((?:t|tb|f|T\(\))\.Skip(?:f|Now)?)\(`),
			skipFile:   regexp.MustCompile(`(?m)^(//go:build [^\r\n]*\bignore\b)`),
		},
		{
			extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"},
			file:       regexp.MustCompile(`(?i)(?:^|[/._-])(?:test|spec|cy)\.\w+$|(?:^|/)(?:__tests__|tests?|spec|e2e)/`),
			comment:    slashComment(),
			test:       regexp.MustCompile(`(?:^|[^\w.$]|\bt\.|\bDeno\.)[xf]?(?:it|test)(?:\.(?:skip|only|todo|fixme|concurrent|serial|failing|(?:each|skipIf|runIf)\([^)]*\)))*\(\s*` + quoted),
			skipInside: regexp.MustCompile(`\b(?:((?:t|this|ctx|context)\.(?:skip|todo))\(|(skip\s*:\s*true)\b)`),
			skipAhead:  regexp.MustCompile(`\b(?:((?:it|test|describe|suite|context)(?:\.\w+)?\.(?:skip|skipIf|todo|fixme))\b|(xit|xtest|xdescribe)\s*[(.])`),
			only:       regexp.MustCompile(`(?m)\b((?:it|test|describe|suite|context)(?:\.\w+)?\.only)\b|^[ \t]*(fit|fdescribe)\(`),
		},
		{
			extensions: []string{".py"},
			file:       regexp.MustCompile(`(?i)(?:^|/)(?:test(?:[^i/][^/]*|i[^n/][^/]*)?|[^/]*_tests?)\.py$|(?:^|/)tests?/`),
			comment:    hashComment(),
			test:       regexp.MustCompile(`(?m)^[ \t]*(?:async )?def (test[\pL\pN_]*)`),
			skipInside: regexp.MustCompile(`\b(pytest\.(?:skip|xfail)|self\.skipTest|raise (?:unittest\.)?SkipTest)\b`),
			skipAhead:  regexp.MustCompile(`(@(?:\w+\.)*(?:skip(?:[iI]f|Unless)?|xfail|expectedFailure))\b`),
			skipFile:   regexp.MustCompile(`(?m)^(pytestmark\s*=.*?\b(?:skip|skipif|xfail))\b`),
		},
		{
			extensions: []string{".rs"},
			file:       regexp.MustCompile(`(?:^|/)tests/|(?:^|[/_])tests?\.rs$`),
			comment:    slashComment(),
			test:       regexp.MustCompile(`#\[(?:\w+::)*(?:rs)?test\b[^\]]*\](?:\s*#\[[^\]]*\])*\s*(?:pub\s+)?(?:async\s+)?fn\s+([\pL\pN_]+)`),
			skipAhead:  regexp.MustCompile(`(#\[ignore\b[^\]]*\])`),
		},
		{
			extensions: []string{".java", ".kt"},
			file:       regexp.MustCompile(`(?:Tests?|IT)\.\w+$|(?:^|/)Test[A-Z][^/]*$|(?:^|/)src/test/`),
			comment:    slashComment(),
			test:       regexp.MustCompile(`@(?:Parameterized|Repeated)?Test\b(?s:.*?)\b(?:void|fun)\s+(?:([\pL\pN_]+)|` + quoted + `)`),
			skipInside: regexp.MustCompile(`\b(assumeTrue\(false\)|assumeFalse\(true\))`),
			skipAhead:  regexp.MustCompile(`(@(?:Disabled\w*|Ignore))\b|@Test\([^)]*(enabled\s*=\s*false)`),
		},
		{
			extensions: []string{".rb"},
			file:       regexp.MustCompile(`_(?:test|spec)\.rb$|(?:^|/)test_[^/]*$`),
			comment:    hashComment(),
			test:       regexp.MustCompile(`(?m)^[ \t]*(?:def (test_[\pL\pN_]+)|[xf]?(?:it|test|specify|scenario)[ (]+` + quoted + `)`),
			skipInside: regexp.MustCompile(`(?m)^[ \t]*(skip|pending)\b|, *(skip: |:skip\b)`),
			skipAhead:  regexp.MustCompile(`(?m)^[ \t]*(xit|xspecify|xscenario|xdescribe|xcontext)\b`),
			only:       regexp.MustCompile(`(?m)^[ \t]*(fit|fdescribe|fcontext)\b|, *(focus: true|:focus\b)`),
		},
	}
})

// conventionFor is the zero convention for a language that has none here.
func conventionFor(file string) convention {
	extension := strings.ToLower(path.Ext(file))
	for _, c := range conventions() {
		if slices.Contains(c.extensions, extension) {
			return c
		}
	}
	return convention{}
}
