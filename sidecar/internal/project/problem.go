package project

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode"
)

// Problem is a fault in one of the user's files.
type Problem struct {
	// File starts from the project's folder: ".autodev/config.json".
	File string
	// Line and Column count from 1, the column in characters. Zero is unknown.
	Line, Column int
	// Message says what is wrong and the likely fix.
	Message string
}

// Error is one line, and safe to print whatever the file held or was named.
func (p *Problem) Error() string {
	place := p.File
	if p.Line > 0 {
		place += ":" + strconv.Itoa(p.Line)
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, place+": "+p.Message)
}

// Problems lists every Problem that err is, wraps or joins.
func Problems(err error) []*Problem {
	switch err := err.(type) { //nolint:errorlint // This is the walk that errors.As would stop early.
	case *Problem:
		return []*Problem{err}
	case interface{ Unwrap() error }:
		return Problems(err.Unwrap())
	case interface{ Unwrap() []error }:
		var all []*Problem
		for _, each := range err.Unwrap() {
			all = append(all, Problems(each)...)
		}
		return all
	}
	return nil
}

// problemf describes a fault in the file of .autodev/ called name.
func problemf(name string, line int, format string, args ...any) *Problem {
	return &Problem{File: path.Join(Folder, name), Line: line, Message: fmt.Sprintf(format, args...)}
}

// unknown says that word is none of the known ones, and which was likely meant.
func unknown(what, word string, known []string) string {
	if near := nearest(word, known); near != "" {
		return fmt.Sprintf("unknown %s %.60q (did you mean %q?)", what, word, near)
	}
	return fmt.Sprintf("unknown %s %.60q (use %s)", what, word, oneOf(known))
}

func oneOf(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// nearest returns the known word that word is a slip for, if any.
func nearest(word string, known []string) string {
	typed := []rune(strings.ToLower(word))
	best, bound := "", min(max(len(typed)/3, 1)+1, 5)
	for _, candidate := range known {
		meant := []rune(strings.ToLower(candidate))
		if len(typed) > len(meant)+bound {
			continue
		}
		if edits := editDistance(typed, meant); edits < bound {
			best, bound = candidate, edits
		}
	}
	return best
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-2][j-2])
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
