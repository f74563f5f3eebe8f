package yardstick

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxNameRunes = 80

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

func (c convention) uncommented(source string) string {
	if c.comment == nil {
		return source
	}
	return c.comment.ReplaceAllString(source, "")
}

func (c convention) read(source string) suite {
	source = c.uncommented(source)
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
	return s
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
