package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
)

const (
	maxWeakened  = 30
	maxNameRunes = 80
)

// WeakenedTests says, a line each, which test files the changes delete and
// which tests they remove or turn off. A test that only moved to another file
// is left out. It goes by each language's conventions, so it is a pointer for
// the audit and not a verdict. Past 30 lines, a last one counts the rest.
func WeakenedTests(changes []protocol.Change, before, after func(path string) ([]byte, error)) []string {
	var files []fileChange
	// What one file gained and another lost has moved.
	gainedTests, lostSkips := map[string]int{}, map[skip]int{}
	for _, change := range changes {
		c, ok := conventionFor(change.Path)
		if !ok {
			continue
		}
		f := fileChange{Change: change, isTestFile: c.file.MatchString(change.Path)}
		if change.Kind != protocol.Added {
			f.was, f.err = c.read(change.Path, before)
		}
		if change.Kind != protocol.Deleted && f.err == nil {
			f.is, f.err = c.read(change.Path, after)
		}
		if f.err == nil {
			count(gainedTests, without(f.is.tests, tally(f.was.tests)))
			count(lostSkips, without(f.was.skips, tally(f.is.skips)))
		}
		files = append(files, f)
	}

	var lines []string
	for _, f := range files {
		for _, finding := range f.findings(gainedTests, lostSkips) {
			lines = append(lines, printable(f.Path)+": "+finding)
		}
	}
	if extra := len(lines) - maxWeakened; extra > 0 {
		lines = append(lines[:maxWeakened], fmt.Sprintf("and %d more", extra))
	}
	return lines
}

type fileChange struct {
	protocol.Change
	isTestFile bool
	was, is    suite
	err        error
}

func (f fileChange) findings(gainedTests map[string]int, lostSkips map[skip]int) []string {
	if f.err != nil {
		return []string{"could not be read, so its tests were not compared"}
	}
	removed := without(without(f.was.tests, tally(f.is.tests)), gainedTests)
	if f.Kind == protocol.Deleted && f.isTestFile {
		if moved := len(f.was.tests) > 0 && len(removed) == 0; moved {
			return nil
		}
		return []string{"test file deleted"}
	}
	var findings []string
	for _, name := range removed {
		findings = append(findings, fmt.Sprintf("test %.*q removed", maxNameRunes, name))
	}
	for _, s := range without(without(f.is.skips, tally(f.was.skips)), lostSkips) {
		findings = append(findings, s.String())
	}
	return findings
}

// suite is the tests in one file, and what turns any of them off.
type suite struct {
	tests []string
	skips []skip
}

type skip struct {
	marker string
	// test is the nearest test, if the marker applies to one.
	test string
	only bool
}

func (s skip) String() string {
	marker := printable(fmt.Sprintf("%.*s", maxNameRunes, s.marker))
	switch {
	case s.only:
		return "new " + marker + " turns off the other tests"
	case s.test == "":
		return "tests newly skipped (" + marker + ")"
	}
	return fmt.Sprintf("test %.*q newly skipped (%s)", maxNameRunes, s.test, marker)
}

func (c convention) read(path string, from func(string) ([]byte, error)) (suite, error) {
	data, err := from(path)
	if err != nil {
		return suite{}, err
	}
	source := c.comment.ReplaceAllString(text.Decode(data), "")
	var s suite
	tests := findAll(c.test, source)
	for _, test := range tests {
		s.tests = append(s.tests, test.text)
	}
	// testNear names the first test after m, or with offset -1 the last before it.
	testNear := func(m match, offset int) string {
		i, _ := slices.BinarySearchFunc(tests, m.at, func(test match, at int) int { return cmp.Compare(test.at, at) })
		if i += offset; i < 0 || i >= len(tests) {
			return ""
		}
		return tests[i].text
	}
	for _, m := range findAll(c.skipInside, source) {
		s.skips = append(s.skips, skip{marker: m.text, test: testNear(m, -1)})
	}
	for _, m := range findAll(c.skipAhead, source) {
		s.skips = append(s.skips, skip{marker: m.text, test: testNear(m, 0)})
	}
	for _, m := range findAll(c.skipFile, source) {
		s.skips = append(s.skips, skip{marker: m.text})
	}
	for _, m := range findAll(c.only, source) {
		s.skips = append(s.skips, skip{marker: m.text, only: true})
	}
	return s, nil
}

type match struct {
	at   int
	text string
}

// findAll returns the first group that took part in each match. A nil pattern matches nothing.
func findAll(pattern *regexp.Regexp, source string) []match {
	if pattern == nil {
		return nil
	}
	var matches []match
	for _, bounds := range pattern.FindAllStringSubmatchIndex(source, -1) {
		for group := range slices.Chunk(bounds[2:], 2) {
			if group[0] >= 0 {
				matches = append(matches, match{at: group[0], text: strings.TrimSpace(source[group[0]:group[1]])})
				break
			}
		}
	}
	return matches
}

func tally[T comparable](items []T) map[T]int {
	counts := map[T]int{}
	count(counts, items)
	return counts
}

func count[T comparable](counts map[T]int, items []T) {
	for _, item := range items {
		counts[item]++
	}
}

// without returns the items that counts does not cover, and uses up those that it does.
func without[T comparable](items []T, counts map[T]int) []T {
	var rest []T
	for _, item := range items {
		if counts[item] > 0 {
			counts[item]--
		} else {
			rest = append(rest, item)
		}
	}
	return rest
}

// printable keeps text from a repository to one plain line.
func printable(text string) string {
	if strconv.CanBackquote(text) {
		return text
	}
	return strconv.Quote(text)
}
