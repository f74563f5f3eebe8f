package detect

import (
	"regexp"
	"testing"
)

func TestExpectMatchesOnlyIfATestRan(t *testing.T) {
	for _, c := range []struct{ expect, ran, none string }{
		{expectGo, "ok  \tm\t0.002s\tcoverage: 50.0% of statements\n", "ok  \tm\t0.002s\tcoverage: 0.0% of statements [no tests to run]\n"},
		{expectCargo, "test result: ok. 10 passed; 0 failed;", "test result: ok. 0 passed; 0 failed; 1 ignored"},
		{expectPytest, "== 1 passed in 0.01s ==", "== 1 skipped in 0.01s =="},
		{expectUnittest, "Ran 1 test in 0.000s", "Ran 0 tests in 0.000s"},
		{expectMaven, "[INFO] Tests run: 1, Failures: 0", "[INFO] Tests run: 0, Failures: 0"},
		{expectGradle, "> Task :app:test\r\n", "> Task :app:cleanTest\n> Task :app:testClasses\n> Task :app:test NO-SOURCE\n"},
		{expectNode, "# tests 1\n# pass 1\n", "# tests 0\n# pass 0\n# duration_ms 5.1\n"},
		{expectNode, "Tests:       1 passed, 1 total", "No tests found, exiting with code 0"},
		{expectNode, "  2 passing (3ms)", "  0 passing (1ms)"},
	} {
		pattern := regexp.MustCompile(c.expect)
		if !pattern.MatchString(c.ran) || pattern.MatchString(c.none) {
			t.Errorf("%s must match %q and not %q", c.expect, c.ran, c.none)
		}
	}
}
