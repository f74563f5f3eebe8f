package detect

import (
	"regexp"
	"testing"
)

// The samples are what the runners print, without the colour that a check drops.
func TestExpectMatchesOnlyIfATestRan(t *testing.T) {
	for _, c := range []struct{ expect, ran, none string }{
		{expectGo, "ok  \tm\t0.002s\tcoverage: 50.0% of statements\n", "ok  \tm\t0.002s\tcoverage: 0.0% of statements [no tests to run]\n"},
		{expectPassed, "test result: ok. 10 passed; 0 failed;", "test result: ok. 0 passed; 0 failed; 1 ignored"},
		{expectPassed, "== 1 passed in 0.01s ==", "== 1 skipped in 0.01s =="},
		{expectUnittest, "Ran 1 test in 0.000s", "Ran 0 tests in 0.000s"},
		{expectMaven, "[INFO] Tests run: 1, Failures: 0", "[INFO] Tests run: 0, Failures: 0"},
		{expectGradle, "> Task :app:test\r\n", "> Task :app:cleanTest\n> Task :app:testClasses\n> Task :app:test NO-SOURCE\n"},
		{expectJest, "Tests:       1 passed, 1 total", "Test Suites: 1 passed, 1 total\nTests:       1 todo, 1 total\n"},
		{expectJest, " Test Files  1 passed (1)\n      Tests  1 passed (1)\n", " Test Files  1 skipped (1)\n      Tests  1 skipped (1)\n"},
		{expectMocha, "  1 passing (5ms)", "  0 passing (5ms)"},
		{expectTAP, "1..1\n# tests 1\n# pass  1\n\n# ok\n", "1..0\n# tests 0\n# pass  0\n\n# ok\n"},
		{expectTAP, "ℹ tests 1\nℹ suites 0\nℹ pass 1\n", "# tests 0\n# pass 0\n# duration_ms 5.1\n"},
		{expectAVA, "  1 test passed", "  1 test skipped"},
		{expectJasmine, "1 spec, 0 failures", "No specs found"},
		{expectUvu, "src/app test:   Passed:    1\n", "  Total:     0\n  Passed:    0\n"},
		{expectBun, " 1 pass\n 0 fail\n", " 0 pass\n 0 fail\n"},
	} {
		pattern := regexp.MustCompile(c.expect)
		if !pattern.MatchString(c.ran) || pattern.MatchString(c.none) {
			t.Errorf("%s must match %q and not %q", c.expect, c.ran, c.none)
		}
	}
}

func TestOnlyAKnownReportIsExpected(t *testing.T) {
	for script, want := range map[string]string{
		"nyc --reporter=lcov mocha --reporter spec test/": expectMocha,
		"eslint . && node_modules/.bin/jest && jest":      expectJest,
		"uvu test; node --import tsx --test":              expectUvu + "|" + expectTAP,
		"vitest --coverage.reporter=lcov 2>&1":            expectJest,
		"vitest --reporter=junit --reporter=default":      expectJest,
		"vitest --reporter=junit":                         "",
		"node --test --test-reporter=dot":                 "",
		"tape test.js | tap-spec":                         "",
		"uvu src '.test.(js|ts)$' -r esm":                 expectUvu,
		"go test -json ./...":                             "",
		"eslint jest.config.js && node run-jest-like.js":  "",
		"pip install pytest; echo jest; ./try":            "",
	} {
		if got := expectOf(splitCommands(script)); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
